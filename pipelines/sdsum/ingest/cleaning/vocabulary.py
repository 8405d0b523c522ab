"""The words by which a caption's labels are told from speech."""

import re

SOUND = re.compile(
    r"\b(?:music(?:al)?|applau\w+|laugh\w*|cheer\w*|clap\w*|cough\w*|sigh\w{0,3}|gasp\w*|chuckl\w+"
    r"|groan\w*|grunt\w*|sob(?:s|bing)|cr(?:ies|ying)|scream\w*|shout\w*|chant\w*|sing(?:s|ing)|humming"
    r"|whistl\w+|whisper\w+|sniff\w*|sneez\w+|yawn\w*|giggl\w+|boo(?:s|ing)|clears throat|(?:in|ex)hales"
    r"|breath(?:es|ing)|silence|pause|noises?|static|inaudible|unintelligible|indistinct\w*|cross ?-?talk"
    r"|chatter\w*|murmur\w*|overlapping|foreign language|speak(?:s|ing) (?:in )?\w+|no (?:audio|speech"
    r"|sound)|b[l]?eep\w*|ring(?:s|ing)|ding\w{0,3}|buzz\w*|bells?|chimes?|sirens?|horns?|alarm"
    r"|gun(?:shots?|fire)|explosions?|thunder|knock\w*|footsteps|barking|barks|slams|jingle|theme|fanfare"
    r"|instrumental|playing|plays|sound effects?|sfx|(?:begin|end) (?:video|audio)\w*(?: clip)?"
    r"|commercial break|musique|m[uú]si[ck]a|musik|applaudissements|aplausos|rires|risas|lachen|музыка"
    r"|смех|аплодисменты)\b|音[乐樂楽效]|配[乐樂]|掌[声聲]|鼓掌|拍手|[欢歡]呼|[静靜]音|[噪杂雜]音|咳嗽"
    r"|[叹嘆歎][气氣息]|片[头頭尾]|[听聽]不清|同期|[现現][场場][声聲音]|^\w{0,5}[声聲]$|^\w{0,2}[笑哭]$"
    r"|^(?:正文|解[说說]|口播|[导導][语語]|字幕)$|음악|박수|웃음",
    re.I,
)
# These may stand beside a sound in a label in the middle of a sentence.
SOUND_QUALITIES = frozenset(
    """and soft softly loud loudly upbeat dramatic gentle light background audience crowd all phone door dog
    continues stops fades nervously distant""".split()
)
ROLE = re.compile(
    r"\b(?:reporter|correspondent|anchor|host|presenter|newsreader|announcer|narrator|interviewer"
    r"|interviewee|caller|guest|moderator|translator|interpreter|commentator|witness|voice|voice-?over"
    r"|a?vo|man|woman|male|female|boy|girl|child|both|mrs?|ms|dr)(?: ?#?\d+)?\.?$|^(?:mrs?|ms|dr)\.? "
    r"|^\w{0,4}(?:[记記]者|主持人?|主播|播音[员員]|旁白|解[说說]|嘉[宾賓]|[来來][宾賓]|受[访訪]者"
    r"|[评評][论論][员員])(?: ?\w{1,3})?$|^[男女]$",
    re.I,
)
# A phrase with one of these is speech, whatever follows it.
SPOKEN = re.compile(
    r"\b(?:i|you|he|she|we|they|it|this|that|these|there|here|my|our|your|their|his|her|is|are|was|were|be"
    r"|have|has|said|says?|asked|told|don't|not|what|why|how)\b|[!?！？。]",
    re.I,
)
NOT_A_NAME = re.compile(
    rf"{SPOKEN.pattern}|\b(?:and|but|so|for|from|to|in|on|at|with|breaking|news|live|update|exclusive|alert|warning"
    r"|note|remember|question|answer|tonight|today|tomorrow|now|next|first(?! \w)|second(?! \w)"
    r"|third(?! \w)|finally|also|plus|ahead|coming|headlines?|story|stories|weather|sports?|result|score"
    r"|quote|example|step|number|one|two|three|fact|problem|reason|message|line|news|look|listen|(?:mon"
    r"|tues|wednes|thurs|fri|satur|sun)day)\b|(?:[说說道称稱问問是有为為的了]|表示|指出|[强強][调調]"
    r"|介[绍紹]|如下|包括|例如|比如|提醒|提示|注意|消息|快[讯訊]|[报報][导導]|[预預][报報警]|要求|宣布"
    r"|[显顯]示|首先|其次|最[后後]|[时時][间間]|地[点點]|原因|[问問][题題])$|^第",
    re.I,
)
