"""Word lists: the groups that the model counts, and the terms excluded from its vocabulary."""

from typing import NamedTuple


class WordGroup(NamedTuple):
    """Words that share one count feature, so that rare words share the weight of common ones."""

    topic: str
    # From 1 (weak) to 3. It ranks evidence lines; the rating's weights are learned separately.
    strength: float
    words: str = ""


GROUPS = {
    # The categories of ml.profanity, for profane words that are in none of the lists below.
    "f-word": WordGroup("profanity", 3),
    "slur": WordGroup("profanity", 2.5),
    "profanity": WordGroup("profanity", 1.6),
    "bleep": WordGroup("profanity", 2),
    "obscenity": WordGroup("sex", 2),
    "shit": WordGroup(
        "profanity", 2, "shit shits shitty shitting bullshit shithead shithole shite horseshit"
    ),
    "insults": WordGroup(
        "profanity",
        1.8,
        "asshole assholes bitch bitches bastard bastards prick pricks dick dicks dickhead "
        "douchebag douche wanker twat jackass dumbass",
    ),
    "ass": WordGroup("profanity", 1.4, "ass asses arse piss pissed pissing badass bollocks"),
    "oaths": WordGroup("profanity", 1.4, "goddamn goddamned goddammit goddamnit goddam"),
    "mild oaths": WordGroup(
        "profanity", 1, "damn damned dammit hell crap bloody bugger sucks screwed freaking frigging"
    ),
    "worst": WordGroup("profanity", 3, "cunt cunts cocksucker cocksuckers"),
    "explicit": WordGroup(
        "sex",
        2.8,
        "cock cocks pussy pussies blowjob blowjobs handjob dildo clit clitoris cum jizz anal tits "
        "titties",
    ),
    "body": WordGroup(
        "sex",
        2.2,
        "penis penises vagina orgasm orgasms masturbate masturbated masturbating masturbation "
        "erection boner nipples nipple boobs boobies breasts sperm semen testicles genital "
        "genitals condom condoms vibrator viagra",
    ),
    "sex": WordGroup(
        "sex",
        1.6,
        "sex sexual sexually sexy horny virgin virginity seduce seduced kinky erotic threesome "
        "foreplay intercourse shag shagging humping pervert",
    ),
    "trade": WordGroup(
        "sex",
        2,
        "whore whores hooker hookers prostitute prostitutes prostitution pimp slut sluts brothel "
        "whorehouse stripper strippers porn porno pornography orgy",
    ),
    "nudity": WordGroup("sex", 1.3, "naked nude undress undressed panties bra topless"),
    "affairs": WordGroup(
        "sex", 0.8, "lover lovers affair mistress adultery pregnant abortion unfaithful"
    ),
    "assault": WordGroup(
        "violence",
        3,
        "rape raped raping rapist rapists rapes molest molested molester pedophile paedophile "
        "incest",
    ),
    "killing": WordGroup(
        "violence",
        1.4,
        "kill killed killing killings kills killer killers murder murdered murders murderer "
        "homicide assassin executed",
    ),
    "guns": WordGroup(
        "violence",
        1,
        "gun guns shoot shooting shooter shot bullet bullets rifle pistol shotgun ammo sniper "
        "grenade weapon weapons",
    ),
    "gunfire": WordGroup("violence", 1.3, "gunshot gunshots gunfire explosion explosions"),
    "gore": WordGroup(
        "violence",
        2,
        "stab stabbed stabbing slit torture tortured butchered slaughter slaughtered massacre "
        "massacred mutilated strangled severed decapitated beheaded dismembered",
    ),
    "blood": WordGroup(
        "violence", 0.8, "blood bleeding bleed wound wounded wounds guts throat knife"
    ),
    "death": WordGroup("frightening", 0.8, "dead die died dying death bodies"),
    "corpses": WordGroup(
        "frightening", 1.5, "corpse corpses morgue autopsy coroner victim victims"
    ),
    "suicide": WordGroup("frightening", 2, "suicide suicidal hanged"),
    "horror": WordGroup(
        "frightening",
        1.2,
        "demon demons demonic devil satan possessed vampire vampires zombie zombies undead "
        "haunted exorcism occult evil infected flesh",
    ),
    "screams": WordGroup(
        "frightening", 1.1, "screams screaming scream shrieks shrieking whimpering choking gagging"
    ),
    "hard drugs": WordGroup(
        "substances",
        2.5,
        "cocaine heroin meth junkie junkies overdose overdosed opium morphine lsd addict addicts "
        "narcotics rehab cartel",
    ),
    "drugs": WordGroup(
        "substances",
        1.7,
        "drug drugs drugged weed marijuana cannabis hashish reefer stoned stoner dope bong toke "
        "shrooms",
    ),
    "drink": WordGroup(
        "substances",
        1.1,
        "drunk beer beers whiskey whisky vodka booze tequila scotch liquor alcohol hangover "
        "alcoholic bourbon gin",
    ),
    "smoking": WordGroup("substances", 1, "cigarette cigarettes smoking smokes cigar cigars"),
}
GROUP_NAMES = tuple(GROUPS)

_IDENTITY_TEXT = """
    christian christians christianity catholic catholics protestant protestants baptist baptists
    methodist mormon mormons jew jews jewish judaism hebrew muslim muslims moslem islam islamic
    hindu hindus hinduism buddhist buddhists buddhism sikh sikhs atheist atheists agnostic amish
    quaker orthodox evangelical lutheran church churches mosque mosques synagogue synagogues temple
    temples chapel priest priests rabbi rabbis imam imams pastor bible koran quran torah allah
    kosher halal black blacks white whites asian asians african africans arab arabs arabic latino
    latinos latina latinas hispanic hispanics caucasian native natives indigenous aboriginal indian
    indians gypsy gypsies roma american americans british english irish scottish welsh french
    german germans italian italians spanish mexican mexicans cuban cubans colombian colombians
    puerto rican ricans jamaican haitian brazilian canadian canadians australian russian russians
    polish greek greeks turkish turks swedish dutch european europeans ukrainian serbian albanian
    armenian romanian chinese japanese korean koreans vietnamese thai filipino pakistani afghan
    iranian iraqi israeli israelis palestinian palestinians syrian egyptian saudi persian kurdish
    nigerian somali kenyan ethiopian gay gays lesbian lesbians homosexual homosexuals homosexuality
    bisexual bisexuals heterosexual heterosexuals straight queer transgender transsexual trans
    nonbinary asexual lgbt lgbtq
"""
# Neutral words for religion, ethnicity and sexual orientation. The model gives them no weight, so
# that who a film is about never changes its rating.
IDENTITY_TERMS = frozenset(_IDENTITY_TEXT.split())
