"""The words that mean more than themselves. In each table, commas part the ways to say one thing."""

from collections.abc import Mapping
from typing import NamedTuple


def _by_phrase(table: dict[str, str]) -> dict[str, str]:
    return {phrase: name for name, phrases in table.items() for phrase in phrases.split(", ")}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in text.split(","))


GENRES = _by_phrase(
    {
        "Action": "action",
        "Adventure": "adventure",
        "Animation": "animation, animated, cartoon",
        "Children": "childrens, for children, for kids, the kids, my kid, with kids, kids film, kids movie, "
        "kid friendly, family film, family movie, family friendly, for the family",
        "Comedy": "comedy, comedic",
        "Crime": "crime",
        "Documentary": "documentary, docs",
        "Drama": "drama, dramatic",
        "Fantasy": "fantasy",
        "Film-Noir": "film noir, noir",
        "Horror": "horror",
        "Musical": "musical",
        "Mystery": "mystery",
        "Romance": "romance, romantic, love story",
        "Sci-Fi": "sci fi, scifi, science fiction",
        "Thriller": "thriller",
        "War": "war",
        "Western": "western",
    }
)
# Stemming would take these for other words, such as "music", "animal" and "roman".
UNSTEMMED = frozenset({"musical", "musicals", "animated", "animation", "romance", "romances", "children"})


class Feeling(NamedTuple):
    """It turns these `dials`. To rule it out is also to rule out its `genre`."""

    phrases: str
    dials: Mapping[str, float]
    genre: str = ""


FEELINGS = {
    "Funny": Feeling("funny, hilarious, laugh, humorous, funnier", {"funny": 1}, "Comedy"),
    "Scary": Feeling("scary, scarier, frightening, terrifying, spooky, scare", {"scary": 1}, "Horror"),
    "Sad": Feeling(
        "sad, sadder, tearjerker, tear jerker, cry, heartbreaking, weepie, depressing", {"sad": 1}
    ),
    "Dark": Feeling(
        "dark, darker, grittier, bleak, bleaker, grim, heavy, heavier, more serious", {"dark": 1}
    ),
    "Violent": Feeling("violent, violence, brutal", {"violent": 1}),
    "Gory": Feeling("gory, gore, gorier, bloody", {"violent": 1}),
    "Sexual": Feeling("sexy, sex, sex scenes, steamy, erotic, nudity", {"sexual": 1}),
    "Thoughtful": Feeling(
        "thoughtful, thought provoking, cerebral, makes you think, makes me think, challenging, demanding",
        {"demanding": 1},
    ),
    "Cosy": Feeling(
        "cosy, cozy, cosier, comfort, comforting, feel good, feelgood, heartwarming, uplifting, wholesome, "
        "happy, cheer me up, cheerful",
        {"dark": -1, "violent": -0.6, "scary": -0.5, "sad": -0.3, "demanding": -0.3},
    ),
    "Light": Feeling(
        "lighter, light, lighthearted, light hearted, happier, fun, gentler, upbeat",
        {"dark": -1, "funny": 0.5, "sad": -0.4, "violent": -0.3},
    ),
    "Easy": Feeling(
        "brain off, turn off my brain, switch off, mindless, brainless, no brainer, easy watch, "
        "easy to watch, easy watching, easygoing, undemanding, popcorn",
        {"demanding": -1, "dark": -0.4, "sad": -0.4},
    ),
}
# Phrases that rule out a mood or a genre without a word such as "no".
AVERSIONS = _by_phrase(
    {
        "Scary": "scared easily, easily scared, gets scared, frightened easily, easily frightened, "
        "easily spooked, spooks easily, gets nightmares, scaredy cat",
        "Gory": "squeamish",
        "Animation": "live action",
        "Romance": "non romantic, unromantic",
    }
)
# Two genres that go by one name.
PAIRS = dict.fromkeys(
    ["rom com", "romcom", "romantic comedy"], ("Romantic comedy", ("Romance", "Comedy"))
) | dict.fromkeys(["dramedy"], ("Comedy drama", ("Comedy", "Drama")))

# Which way a request leans: from the films that it names, or else from the usual.
LEANINGS = _by_phrase(
    {
        "Newer": "newer, recent, more recent, modern, latest, new release, new one, new film, new movie",
        "Older": "older, too old, old film, old movie, old one, classic, classics, vintage",
        "Shorter": "shorter, short",
        "Longer": "too long, long film, long movie",
        "Lesser known": "lesser known, less known, obscure, underrated, hidden gem, little known",
    }
)
OPPOSITES = {"Newer": "Older", "Older": "Newer", "Longer": "Shorter"}

# Each country's names and adjectives, and then its main language.
_COUNTRIES = """
United States: american, usa, united states of america: English
United Kingdom: british, britain, uk: English
Australia: australian: English
Canada: canadian: English
Ireland: irish: English
New Zealand: kiwi: English
France: french: French
Belgium: belgian: French
Germany: german, west germany, east germany: German
Austria: austrian: German
Switzerland: swiss: German
Italy: italian: Italian
Spain: spanish: Spanish
Mexico: mexican: Spanish
Argentina: argentine, argentinian: Spanish
Chile: chilean: Spanish
Colombia: colombian: Spanish
Cuba: cuban: Spanish
Brazil: brazilian: Portuguese
Portugal: portuguese: Portuguese
Netherlands: dutch: Dutch
Denmark: danish: Danish
Sweden: swedish: Swedish
Norway: norwegian: Norwegian
Finland: finnish: Finnish
Iceland: icelandic: Icelandic
Poland: polish: Polish
Czech Republic: czech, czechoslovakia: Czech
Hungary: hungarian: Hungarian
Romania: romanian: Romanian
Greece: greek: Greek
Russia: russian, soviet, soviet union: Russian
Ukraine: ukrainian: Ukrainian
Turkey: turkish: Turkish
Iran: iranian, persian: Persian
Israel: israeli: Hebrew
Palestine: palestinian: Arabic
Lebanon: lebanese: Arabic
Egypt: egyptian: Arabic
Senegal: senegalese: Wolof
Nigeria: nigerian: English
South Africa: south african: English
India: indian, bollywood: Hindi
China: chinese, peoples republic of china: Mandarin
Hong Kong: hong kong: Cantonese
Taiwan: taiwanese: Mandarin
Japan: japanese: Japanese
South Korea: korean, korea, south korean: Korean
Thailand: thai: Thai
Indonesia: indonesian: Indonesian
Philippines: filipino: Filipino
Vietnam: vietnamese: Vietnamese
"""
_ROWS = [line.split(": ") for line in _COUNTRIES.strip().splitlines()]
ORIGINS = _by_phrase({country: phrases for country, phrases, _ in _ROWS})
COUNTRY_NAMES = {country.lower(): country for country, _, _ in _ROWS}
LANGUAGE_OF = {country: language for country, _, language in _ROWS}
LANGUAGES = {name.lower(): name for name in (*LANGUAGE_OF.values(), "Tamil", "Telugu", "Bengali")}
REGIONS = {
    **dict.fromkeys(["scandinavian", "scandi"], "Denmark, Sweden, Norway"),
    "nordic": "Denmark, Sweden, Norway, Finland, Iceland",
    "asian": "Japan, South Korea, China, Hong Kong, Taiwan, Thailand, India, Indonesia",
    "latin american": "Mexico, Argentina, Brazil, Chile, Colombia, Cuba",
    "european": "France, Germany, Italy, Spain, Denmark, Sweden, Belgium, Austria, Poland, Romania, Norway",
    **dict.fromkeys(
        ["foreign", "subtitled"], ", ".join(name for name, own in LANGUAGE_OF.items() if own != "English")
    ),
}

# Any phrase of a line finds films that have another, or one of those after its colon.
# A line also keeps its phrases from being read as genres, moods or countries.
SYNONYMS = """
heist, robbery, caper
gangster, mafia, mob, mobster
spy, espionage
hitman, assassin
whodunit, whodunnit, murder mystery
superhero, super hero
biopic, biographical, biography
true story, true events, real events, based on a true
ghost, haunted, haunting
alien, extraterrestrial
robot, android, cyborg
ai, artificial intelligence
apocalypse, apocalyptic
dystopia, dystopian
teen, teenager, teenage
courtroom, legal, trial
kung fu, martial arts
lgbt, lgbtq, queer
ww2, wwii, world war ii, world war 2, world war two, second world war: nazi, holocaust, hitler
ww1, wwi, world war i, world war 1, first world war
christmas, xmas
twist, twisty, twist ending, plot twist
mind bending, mindfuck, mind bender, trippy
period, costume drama, period drama
food, cooking, chef
football, soccer
road trip, road movie, road film
slow burn, slow paced
revenge, vengeance
vietnam, vietnam war
civil war
cold war
native american
french revolution
french new wave, nouvelle vague
neo noir
body horror
jump scare
mockumentary, fake documentary
happy ending
black and white
"""

NEGATIONS = _phrases("""
no, not, non, nor, neither, never, nothing, none, without, w o, sans, minus, zero, except, excluding, exclude,
avoid, avoiding, skip, hate, hates, hated, dislike, dislikes, detest, loathe, less, fewer, not as, arent,
isnt, dont, doesnt, didnt, wont, do not, anything but, everything but, all but, any genre but, whatever but,
other than, rather than, apart from, aside from, besides, instead of, cant stand, cannot stand, cant handle,
cant do, sick of, tired of, bored of, fed up, had enough, scared of, afraid of, stay away, steer clear
""")
# These only turn a dial down.
LESSENINGS = _phrases("less, fewer, not as")
# Before a verb, these tell a story: "a man who never ages".
OF_VERBS = _phrases("never, dont, doesnt, didnt, wont")
# A negation does not reach past one of these: "nothing but comedy", "I don't mind horror".
TURNS = _words("and because better but care idea if just know matter maybe mind only or seen sure though")
# Common in other languages, and no words of English.
FOREIGN = _words("""
avec dans des drole je les pour qui sur un une veux algo como con del divertida el las los para pelicula
peliculas por que quiero sobre una auf ein eine einen etwas fur ich mit nicht uber und che di divertente uno
voglio com filme quero uma een het och ett
""")
GREETINGS = _words("greetings hello hey hi hiya")
# A title may follow one of these.
CUES = _words("another as like love resembling saw seen than watched")
# A name may come before one of these.
OF_A_MANNER = _words("esque ish style type vibe vibes")
LATER_CUES = OF_A_MANNER | _words("but except meets")
# These say nothing in a request, though they may in a film's description.
_ASIDES = _words("""
cause contain contains cos crap easily esque gimme hes involve involves meets pls plz scene scenes shes
theres tho ur vibe vibes whatsoever
""")
# These say nothing of what a film is about.
FILLERS = _words("""
a about above absolutely actor actress actually after afternoon again all almost along already also always
am amazing an and another any anyone anything anyway are arent around as ask asking at awesome back based be
because been before being best better between bit both but by can cant certain check choice come cool could
couple course currently day definitely did didnt different directed director do does doesnt doing done dont
either else enjoy enjoyed enjoying especially even evening ever every everything fan fantastic far favorite
favorites favourite favourites features featuring feel feeling few film films find fine flick flicks follows
for from genre genres get give glad go going gonna good got great greetings guess had haha has have havent
having he hear heard hello help her here hey hi him his hiya hmm hope hoping how hows huge i id idea ideas
if ill im in interested interesting into involving is isnt it its ive just kind kinda kinds know last lately
least let lets like liked likes lines little ll lol look looking lot lots love loved made mainly make makes
many may maybe me mean might mind mood more morning most mostly movie movies much must my need never new
nice no not nothing now of off oh ok okay on one ones only open option options or other others our out over
own particular perhaps picture please prefer preference pretty probably quite rather really recently
recommend recommendation recommendations recommended resembling right said same saw say see seeing seen set
she should show similar so some someone something sometimes sorry sort sorts sounds specific star starring
stars still story stuff style such suggest suggestion suggestions sure take tell than thank thanks that
thats the their them then there these they thing things think thinking this those though thought through to
today tonight too try trying two type types u um up us usually ve vein very wanna want wanted was watch
watched watching way we weekend well were what whatever whats when where which while who whos whose why will
wish with within without wonderful wondering would wow written ya yeah yes yet you youd your youre yourself
""")
IDLE = FILLERS | _ASIDES
