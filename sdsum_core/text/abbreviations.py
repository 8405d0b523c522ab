"""Words that tell whether a point ends a sentence, in lower case and without their last point.

Initials, and abbreviations that a word in lower case follows, are known by their shape and need no entry.
"""


def _words(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


NEVER_LAST = _words("mr mrs messrs mme mlle dr prof vs e.g i.e cf viz approx bzw z.b sra srta dott проф डॉ")

BEFORE_NAMES = _words(
    """ms mx drs sen sens rep reps gov govs pres amb atty sec secy treas cllr ald comm commr dep asst assoc
    coun gens profs dir exec ch
    gen lt lieut col maj sgt capt cpl pvt pfc spc adm cmdr cdr brig ens supt insp det const ofc
    rev revd fr msgr hon rt st ste mt mts ft pt univ dept govt natl intl
    hr ing dra lic avv sig ул им пос обл акад ген тов св"""
)

BEFORE_NUMBERS = _words(
    """no nos nr num vol vols fig figs art sec sect ch chap para pp pg ep op ed ext tel rm apt ste rte hwy
    ca est max min avg rs jan feb mar apr jun jul aug sep sept oct nov dec
    mon tue tues wed thu thur thurs fri sat sun стр руб"""
)

# These follow what they belong to, so a capital after them mostly starts a sentence.
OFTEN_LAST = _words(
    """a.m p.m etc jr sr esq ph.d inc corp co ltd plc bros assn ave blvd rd hwy bldg
    lb lbs oz mph sq hrs mins yrs jan feb apr aug sep sept oct nov dec
    ala ariz calif colo conn fla kan ky md mich minn neb nev okla tenn tex vt va wis wyo usw"""
)
AFTER_SHORT_FORMS = _words(
    """monday tuesday wednesday thursday friday saturday sunday eastern central pacific mountain greenwich
    beijing london chief chairman chairwoman president director governor senator day"""
)

# After an abbreviation, one of these starts a new sentence.
FIRST_WORDS = _words(
    """the a an it he she they we you i this that these those there here but and so yet in on at now then
    what how why who when where if his her their our its my however meanwhile after some many let
    nobody nothing everyone someone"""
)
# In text that is all capitals, these show nothing.
ALSO_INSIDE = _words("and in on at that who when where if after some many here now yet this")
