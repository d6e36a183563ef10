"""The words that mean more than themselves. In each table, commas part the ways to say one thing."""

from typing import NamedTuple


def _by_phrase(table: dict[str, str]) -> dict[str, str]:
    return {phrase: name for name, phrases in table.items() for phrase in phrases.split(", ")}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GENRES = _by_phrase(
    {
        "Action": "action",
        "Adventure": "adventure",
        "Animation": "animation, animated, cartoon",
        "Children": "children, childrens, kids, family film, family movie, family friendly, for the family",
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


class Mood(NamedTuple):
    """A film needs one of `genres` and none of `without`, and is the better for any of `words`.

    `tone` is 1 for light, and −1 for dark.
    """

    phrases: str
    genres: str = ""
    without: str = ""
    words: str = ""
    tone: int = 0


MOODS = {
    "Funny": Mood(
        "funny, hilarious, laugh, humorous, funnier",
        "Comedy",
        "Horror War Children",
        "funny, hilarious, witty, silly, parody, farce, absurd, screwball",
    ),
    "Cosy": Mood(
        "cosy, cozy, comfort, comforting, feel good, feelgood, heartwarming, uplifting, wholesome, happy",
        "Comedy Romance Children Musical Fantasy",
        "Horror Thriller Crime War Action",
        "heartwarming, feel good, charming, gentle, whimsical, sweet, uplifting, warm",
        tone=1,
    ),
    "Exciting": Mood(
        "exciting, thrilling, adrenaline, action packed",
        "Action Adventure",
        "Horror Documentary",
        "chase, stunts, fast paced, exciting, spectacle, shootout",
    ),
    "Tense": Mood(
        "tense, suspenseful, suspense, gripping, nail biting, edge of my seat",
        "Thriller Mystery Crime Film-Noir",
        "Comedy Children",
        "tense, suspense, cat and mouse, claustrophobic, paranoia",
    ),
    "Romantic": Mood(
        "date night, chick flick",
        "Romance",
        "Horror Thriller Action",
        "romantic, love, longing, charming",
    ),
    "Thoughtful": Mood(
        "thoughtful, thought provoking, cerebral, makes you think, makes me think",
        "Drama Documentary Sci-Fi",
        "Action Horror Comedy",
        "thought provoking, philosophical, reflective, meditative, cerebral, quiet, moral dilemma",
    ),
    "Scary": Mood(
        "scary, scarier, frightening, terrifying, spooky, scare",
        "Horror",
        "Comedy",
        "scary, creepy, haunted, frightening, supernatural, disturbing",
    ),
    "Sad": Mood(
        "sad, tearjerker, tear jerker, cry, heartbreaking, weepie",
        "Drama Romance",
        "Horror Action",
        "sad, tearjerker, tragedy, grief, poignant, heartbreaking, moving",
    ),
}
# Two genres that go by one name.
PAIRS = dict.fromkeys(
    ["rom com", "romcom", "romantic comedy"], ("Romantic comedy", ("Romance", "Comedy"))
) | dict.fromkeys(["dramedy"], ("Comedy drama", ("Comedy", "Drama")))

# Which way a request leans: from the films that it names, or else from the usual.
LEANINGS = _by_phrase(
    {
        "Lighter": "lighter, light, lighthearted, light hearted, happier, less dark, less heavy, fun",
        "Darker": "darker, grittier, bleaker, more serious",
        "Newer": "newer, recent, more recent, modern, latest, new release, new one, new film, new movie",
        "Older": "older, old film, old movie, old one, classic, classics, vintage",
        "Shorter": "shorter, short, not too long",
        "Lesser known": "lesser known, less known, obscure, underrated, hidden gem, little known",
    }
)
# How light each genre makes a film, and the words that make it lighter or darker.
LIGHTNESS = {"Comedy": 1, "Children": 0.7, "Musical": 0.6, "Animation": 0.3, "Adventure": 0.3, "Romance": 0.2}
LIGHTNESS |= {"Horror": -1, "War": -0.8, "Film-Noir": -0.6, "Thriller": -0.4, "Crime": -0.2, "Drama": -0.3}
LIGHT_WORDS = "fun, feel good, heartwarming, charming, witty, caper, silly, whimsical, gentle, funny"
DARK_WORDS = (
    "dark, bleak, disturbing, violent, tragedy, sad, depressing, grim, holocaust, serial killer, gore"
)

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
# In a request, a country's own name may be where a film is set. An adjective says where it is from.
ORIGINS = _by_phrase({country: phrases for country, phrases, _ in _ROWS})
COUNTRY_NAMES = {country.lower(): country for country, _, _ in _ROWS}
LANGUAGE_OF = {country: language for country, _, language in _ROWS}
LANGUAGES = {name.lower(): name for name in (*LANGUAGE_OF.values(), "Tamil", "Telugu", "Bengali")}
REGIONS = {
    "scandinavian": "Denmark, Sweden, Norway",
    "nordic": "Denmark, Sweden, Norway, Finland, Iceland",
    "asian": "Japan, South Korea, China, Hong Kong, Taiwan, Thailand, India, Indonesia",
    "latin american": "Mexico, Argentina, Brazil, Chile, Colombia, Cuba",
    "european": "France, Germany, Italy, Spain, Denmark, Sweden, Belgium, Austria, Poland, Romania, Norway",
    **dict.fromkeys(
        ["foreign", "subtitled"], ", ".join(name for name, own in LANGUAGE_OF.items() if own != "English")
    ),
}

# Any word of a line finds films that have another.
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
ww2, wwii, world war ii, world war 2, second world war
ww1, wwi, world war i, world war 1, first world war
christmas, xmas
twist, twisty, twist ending, plot twist
mind bending, mindfuck, mind bender, trippy
dark comedy, black comedy
period, costume drama, period drama
food, cooking, chef
football, soccer
road trip, road movie, road film
slow burn, slow paced
gory, gore
revenge, vengeance
"""

NEGATIONS = _words("""
arent avoid didnt dislike doesnt dont except hate isnt less never no non nor not nothing without
""")
# These may stand between a negation and what it rules out.
BRIDGES = _words("a an any big fan into like more much of or really so that too very want with")
GREETINGS = _words("greetings hello hey hi hiya")
# A title may follow one of these.
CUES = _words("as enjoyed is like liked love loved of resembling saw seen than to was watched")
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
