"""The words whose part in a title or a keyword is set by hand. The rest is counted from the corpora."""

from sdsum_core.describing import word_table as traits

PARTICLES = """
    的 地 得 了 着 是 在 和 与 及 或 等 也 都 就 而 被 把 对 从 到 为 说 称 将 已 有 不 这 那 该 其 之
    以 于 并 但 由 向 给 让 个 我 你 他 她 它 吗 呢 吧 啊 呀 嗯 呃 哦 还 又 再 很 更 最 要 能 可 所 每
    各 此 因 则 却 仍 曾 未 没 跟 据 后 前 时 日 月 年 号
"""

NUMERALS = "零 一 二 两 三 四 五 六 七 八 九 十 百 千 万 亿 第"

_ARTICLES = (
    "a an the my your his her its our their this these those some any each every another no mr mrs ms dr"
)
_PREPOSITIONS = """
    of to in on at for with from by about against among around between into onto over under across
    through throughout toward towards upon within without near than like per via off behind beyond
    inside outside below above
"""
_AUXILIARIES = """
    is are was were has have had will would can could may might must shall should does did do isn aren
    wasn weren hasn haven hadn couldn wouldn shouldn doesn didn don ll ve re
"""
_SUBORDINATORS = """
    who whom whose which that where when while after before because since although though if unless
    until as whether despite what how why
"""
_PRONOUNS = "i you he she it we they me him us them there"

FUNCTION_WORDS = f"""
    {_ARTICLES} {_PREPOSITIONS} {_AUXILIARIES} {_SUBORDINATORS} {_PRONOUNS} and or but so nor not be
    been being having doing am s t d m up down out here now then also just very too more most much many
    few less least other others such same own all both either neither several only even ever never still
    yet again already always often once however meanwhile therefore rather quite almost perhaps maybe
    well during amid including following according mine yours ours itself himself herself themselves
    myself ourselves one ones something anything nothing everything someone anyone everyone somebody
    anybody everybody nobody thing things lot lots bit kind sort way ways time times got get gets
    getting go goes going went gone come comes coming came say says said saying tell tells told know
    knows think thinks mean means want wants make makes made take takes see yes yeah yep okay ok oh ah
    uh um er mm hmm huh gonna wanna right sure please thanks thank hello hi goodbye welcome first second
    third fourth fifth last next ago today tonight tomorrow yesterday morning afternoon evening night
    day days week weeks month months year years decade decades century centuries hour hours minute
    minutes two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety zero hundred
    thousand million billion half hundreds thousands millions billions dozen dozens cent percent
    correspondent podcast reports monday tuesday wednesday thursday friday saturday sunday january
    february march april june july august september october november december sixth seventh eighth ninth
    tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth
    twentieth thirtieth trillion trillions nought quarter quarters twice couple kinda sorta gotta anyway
    anyhow pretty alright whatever stuff
    大家 大家好 早上好 晚上好 晚安 早安 再见 听众 观众 各位 收听 收看 欢迎 接下来 晚间新闻 谢谢 记者
    报道 报导 本台 消息 我们 你们 他们 她们 它们 咱们 自己 这个 那个 这些 那些 这样 那样 这种 那种 这么
    那么 什么 怎么 一些 一下 其实 就是 就是说 也就是说 换句话说 然后 所以 因为 但是 如果 的话 还是 觉得
    可能 比较 当然 刚才 里面 东西 时候 反正 基本上 实际上 事实上 说实话 老实说 总而言之 总的来说 比如说
    比方说 怎么说 对不对 是不是 有没有 差不多 一般来说 大概 好像 知道 看到 表示 指出 认为 强调 进行 没有
    可以 应该 需要 包括 方面 有关 相关 情况 事情 部分 当地 时间 一样 来说 来讲 等等 左右 百分点 百分之
    千分之 个百分点 礼拜 万元 亿元 万人 万吨 亿美元 万美元 同比 进一步 说白了 说真的 说真 说到底 说穿了
    坦白说 坦白讲 老实 老实讲 样子 这样子 那样子 无论如何 不管怎样 不管怎么样 不管怎么说 大体上 大致上
    总体 总体上 整体上 原则上 本质上 理论上 一般来讲 简单说 简而言之 换言之 换句话讲 也就是 其实是
    就这样 是吧 对吧 好吧 好的 那就是 怎么样 怎么讲 想想看 有时候 当中 月份 点半 人次 礼拜一 礼拜二
    礼拜三 礼拜四 礼拜五 礼拜六 礼拜天
"""

BY_TRAIT = {
    traits.FINITE: f"""
        {_AUXILIARIES} cannot say says said tell tells told make makes made take takes come comes came
        go goes went get gets got know knows think thinks mean means want wants 是 有 将 为
    """,
    traits.LEAD_IN: """
        a an the and but so now well then meanwhile however where also finally right okay alright first next
        oh uh um yeah yes
        但 但是 而 而且 那 那么 所以 因此 不过 然而 另外 此外 同时 其实 然后 就是 并 今天 昨天 今日 昨日
        近日 日前 目前 近期 近年来 最近 嗯 呃 啊 哦 好
    """,
    traits.NO_START: f"""
        {_PRONOUNS} {_AUXILIARIES} this these those that his her its their which who whom whose or of to
        with including according s t
        他 她 它 他们 她们 这 这是 这也 这些 这个 这种 这样 该 其 其中 也 还 就 都 又 或 和 与 及 以及 并且
        正在 正式 除了 的 了 是 因为 如果 虽然 包括 对此 我 你 我们
    """,
    traits.NO_END: f"""
        {_ARTICLES} {_PREPOSITIONS} {_SUBORDINATORS} {_AUXILIARIES} and or but nor be been being i he she we
        they s say says said very including during amid
        的 在 和 与 及 或 把 被 对 从 向 将 是 为 以 由 而 但 并 也 就 说 称 表示 指出 认为 强调 显示 提出
        中 上 下 时 后 前 期间 以来 之际 之后 以后 之前 之外 邀请 方面 换句话说 也就是说 比如说
    """,
    traits.REPORTS: "say says said saying suggest suggests believe believes warns warned insists",
    traits.CONFIRMS: """
        announced announces confirmed confirms admitted admits revealed reveals found finds shown shows ruled
        concluded discovered emerged
    """,
    traits.NEWS_TENSE: "has have will",
    traits.OPENS_CLAUSE: "after because as when where while since although though but so",
    traits.ARTICLE: "a an the my your his its our their",
    traits.SUBORDINATES: _SUBORDINATORS,
    traits.ROLE: """
        主席 国家主席 军委主席 总理 副总理 总书记 书记 委员长 副委员长 常委 国务委员 总统 首相 部长 外长
        省长 市长 发言人 秘书长 同志
        president minister secretary chancellor leader chief governor mayor
    """,
    traits.SURNAME: """
        王 李 张 刘 陈 杨 黄 赵 吴 周 徐 孙 朱 胡 郭 何 林 罗 郑 梁 谢 宋 唐 许 韩 冯 邓 曹 彭 肖 萧 田 董
        袁 潘 蒋 蔡 余 杜 叶 程 苏 魏 吕 丁 沈 姚 卢 姜 崔 钟 谭 陆 汪 范 廖 贾 夏 韦 邹 孟 熊 秦 邱 江 尹
        薛 闫 侯 陶 黎 贺 顾 毛 郝 龚 邵 钱 严 覃 戴 莫 孔 汤 赖 柯 洪 游 詹 傅 施 柳 俞 栗 习 温 马 金
    """,
    3 << traits.CUT_SHIFT: """
        after because while although though despite amid following but when where which who whose according
        including saying during since until unless before
    """,
    2 << traits.CUT_SHIFT: """
        in on at over for with from by as against near across without under through today tonight yesterday
        earlier later last
    """,
    1 << traits.CUT_SHIFT: "and or to that about into if",
}

# The words before a word tell its part of speech in English.
BEFORE_FINITE = "he she it they we who which"
BEFORE_VERB = (
    f"{BEFORE_FINITE} i you to will would can could should must has have had been being was were be not t"
)
BEFORE_NOUN = "a an the my your his her its our their some many these those"
