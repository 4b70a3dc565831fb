"""Detects the innocent senses of profane, sexual and drug words, from their context in a line."""

import re

_ANIMAL = r"(?:hens?|roosters?|chickens?|farmyard|barnyard|henhouse|pheasants?|poultry)"
_WEAPON = r"(?:(?:shot|hand)?guns?|rifles?|pistols?|revolvers?|weapons?|hammers?|triggers?)"
_BODY_PART = r"(?:head|eye(?:brow)?s?|brows?|ears?|hat|leg|fist|arm)"
_POSSESSIVE = r"(?:my|your|his|her|its|their|our|the|an?|one|that)"
# Each row is (words, the harmless token, a context pattern in which § stands for the word).
_SENSES = (
    (
        "cock cocks",
        "tilts",
        rf"{_WEAPON} §|§ (?:back )?(?:{_POSSESSIVE} )?{_WEAPON}\b|§ {_POSSESSIVE} {_BODY_PART}"
        r"|[\[(][^\])]*§|\b(?:half|stop|ball|weather)[- ]§|§(?:-up|-eyed)"
        r"|\b(?:to|you) § (?:it|up)\b",
    ),
    (
        "cock cocks",
        "rooster",
        r"§ (?:\w+ )?(?:crow(?:s|ed|ing)?|crew)\b|§[- ](?:a[- ]doodle|a-|and[- ]bull|fight|robin"
        r"|sparrow|of the walk)|\b(?:fighting|game|bantam|turkey) §"
        rf"|\b{_ANIMAL}\b.*§|§.*\b{_ANIMAL}\b",
    ),
    (
        "pussy pussies",
        "kitty",
        r"§[- ](?:cats?|willows?|foot\w*)\b|\b(?:here|puss), §"
        r"|\b(?:meow|miaow|purr|kitten)\w*.*§|§.*\b(?:meow|miaow|purr|kitten)",
    ),
    (
        "coon coons",
        "raccoon",
        r"\bmaine §|§[- ](?:dogs?|hounds?|skins?|cats?|rapids|creek)\b|§'s age|\btreed (?:an? )?§",
    ),
    (
        "dyke dykes",
        "dam",
        r"\b(?:van|offa's|sea|devil's) §|\b(?:fingers? in|along|behind|breach\w*|built|build) the §"
        r"|§ (?:\w+ )?(?:burst|broke|breached|collapsed)\b",
    ),
    ("chink chinks", "gap", r"§ (?:in (?:\w+ )?(?:armou?r|wall|curtain|door)|of)|[\[(][^\])]*§"),
    ("spic", "tidy", r"§[- ](?:and|n|'n')[- ]span"),
    ("wop", "bop", r"\b(?:doo|a|bop)[- ]§(?:-|\b(?<=doo.wop))"),
    ("honky", "saloon", r"§[- ]tonk"),
    (
        "prick pricks",
        "sting",
        rf"§ (?:up )?{_POSSESSIVE} (?:finger|thumb|ear|skin|conscience)|\b(?:pin|needle|finger) §"
        r"|\b(?:to|will|shall|may|can't) §|§ of (?:conscience|a (?:pin|needle|thorn))",
    ),
    ("tits", "birds", r"\b(?:blue|coal|crested|long-tailed|marsh) §"),
    ("ass asses", "donkey", r"\box(?:en)?,? (?:and|or|nor) (?:\w+ )?§|\bjawbone of an §"),
    ("cum", "with", r"§ laude|\w-§-\w"),
    ("naked", "bare", r"§ (?:eye|truth|flame|ambition|mole|bulb|light)"),
    ("strangled", "muffled", r"§ (?:cry|cries|scream|voice|gasp|sob|laugh|sound|noise|whisper)"),
    ("tortured", "anguished", r"§ (?:look|soul|face|expression|metal|artist|genius|logic)"),
    (
        "dope",
        "fool",
        r"\b(?:an?|you|big|little|such a|so|inside|straight|that's|pretty) §"
        r"(?! (?:deal|fiend|addict|head|ped|push|smok|ring|habit|house|problem|charge|run|sell))"
        r"|, §[.!?]|\bthe § on\b",
    ),
    (
        "stoned",
        "pelted",
        r"§ (?:\w+ )?(?:to death|for (?:adultery|blasphemy|h\w+ sins))"
        r"|\b(?:they|shall be|must be) §",
    ),
    (
        "virgin",
        "maiden",
        r"\b(?:blessed|holy|extra|yon)[- ]§|(?-i:[a-z,] §(?<=Virgin))|§,? (?:mary|mother|birth"
        r"|with child|and child|queen|islands?|olive|forests?|land|snow|soil|territory|wool"
        r"|atlantic|records|colada|daiquiri|of [a-z]+)\b",
    ),
    (
        "weed",
        "plant",
        r"§[- ](?:\w+ )?out\b|§[- ](?:killer|w?hacker|eater|the (?:garden|beds?))"
        r"|\b(?:an?|pond|dill|sea|garden) §(?! (?:deal|farm|shop|guy|habit|smok))",
    ),
    ("drug drugs", "medicine", r"§[- ]stores?\b|\b(?:wonder|miracle) §"),
    ("heroin", "heroine", r"\bhero(?:es)? (?:and|or) §"),
    ("scotch", "scottish", r"§[- ](?:tape|eggs?|broth|terrier|pine|mist)"),
    ("gin", "rummy", r"§[- ]rummy|\bcotton §"),
    ("bong", "ding", r"\b(?:bing|ding|bong)\W+§|§\W+bong|[\[(] ?§ ?[\])]"),
)
_PATTERNS: dict[str, list[tuple[str, re.Pattern[str]]]] = {}
for _words, _token, _context in _SENSES:
    _pattern = re.compile(_context.replace("§", r"§\w++"), re.IGNORECASE)
    for _word in _words.split():
        _PATTERNS.setdefault(_word, []).append((_token, _pattern))

# Words that are also names of people or places.
_NAMES = frozenset(
    {"cock", "cocks", "coon", "coons", "dyke", "dykes", "dick", "fook", "fuk", "fuc", "gook"}
    | {"kike", "dago", "pussy", "hooker", "weed", "bong", "stoner", "gin", "wank"}
)
AMBIGUOUS_WORDS = _NAMES | frozenset(_PATTERNS)
_NAME_TOKEN = "richard"
_HONORIFIC = re.compile(r"\b(?:mrs?|ms|dr|miss|sir|lady|lord|professor)\.? \Z", re.IGNORECASE)
_NAME_BEFORE = re.compile(
    r"(?:\b(?:in|at|from|near|named)|\b(?!(?:A|An|The|That|This|You|Your|My|His|Her|Hey|Yo|Oh|No|Big"
    r"|Damn|Goddamn|Fuck\w*|Dirty|Filthy|Stupid|Little|Suck|Some|Bull|Nice)\b)[A-Z][a-z]+) \Z"
)
_NAME_AFTER = re.compile(r" [A-Z][a-z]")


def find_innocent_sense(before: str, word: str, after: str) -> str | None:
    """Return a harmless token for `word` if `before` and `after` show that it is innocent."""
    spelling, context = word.lower(), f"{before}§{word}{after}"
    for token, pattern in _PATTERNS.get(spelling, ()):
        if pattern.search(context):
            return token
    is_name = spelling in _NAMES and (
        word == "Dick"
        or (not word.islower() and _HONORIFIC.search(before))
        or (word.istitle() and (_NAME_BEFORE.search(before) or _NAME_AFTER.match(after)))
    )
    return _NAME_TOKEN if is_name else None
