"""English word lists that tell names from ordinary words, and one type of name from another."""

from minirag_core.text.dates import MONTHS
from minirag_core.text.words import STOP_WORDS


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


CALENDAR = word_set("monday tuesday wednesday thursday friday saturday sunday feb aug sept oct nov dec") | {
    month.lower() for month in MONTHS
}

# Capitalised only because they open a sentence, or label something.
ORDINARY = STOP_WORDS | word_set(
    """absolutely add additionally agreed ah almost along already alright although always among another anyone
    anything anyway around ask attach aw awesome back based besides best better born bring bye call catch caution
    certainly chapter check cheers choose click come complete congrats congratulations consider cool currently dear
    definitely despite earlier either else enjoy enter especially even eventually ever every everybody everyone
    everything exactly example excited feel figure file finally find first following former generally get give given
    glad go going gonna good got great haha happy hello hey hi hmm honestly hope hopefully however imagine include
    including indeed initially inside instead keep know last later let like line located lol look looking looks lots
    love made make many may maybe meanwhile meet might moreover morning much must need neither never next nice none
    note nothing now oh ok okay omg one ooh oops originally otherwise overall page part people perfect perhaps please
    plus previously probably put quick read really recently regards remember right said say second section see seems
    several shall since someone something sometimes soon sorry sounds speaking start stay step still sure sweet table
    take talk tell thank thanks therefore things think third though three thus time tip today together tomorrow tonight
    total totally true try two unfortunately unless unlike upon us use using usually wait wanna want watch welcome well
    whatever whenever whether within without won wow yay yeah yep yes yesterday yet yo am pm"""
)

# Small words inside a name: "Bank of England", "Ludwig van Beethoven".
CONNECTORS = word_set("of the de del della di da du van von der den la le bin ibn al el y upon &")

HONORIFICS = word_set(
    """mr mrs ms miss dr prof professor sir dame lord lady president senator judge ceo coach captain general uncle
    aunt"""
)

CLOCK = word_set("am pm utc gmt bst cet cest eet ist jst aest aedt et est edt ct cst cdt mt mst pt pst pdt")
# Capitalised, yet they name nothing by themselves: labels, offices and shorthand.
NAMELESS = CLOCK | word_set(
    """ceo cfo cto coo vp mp appendix article chapter exhibit fig figure item no page part pub section step table vol
    volume inc ltd jr sr ii iii iv asap btw faq fyi tba tbd na vs"""
)
# What a number may follow, and still name nothing: "Table 3", "Week 12".
NUMBERED = word_set(
    "appendix box chapter day example fig figure item line no page part phase round section step table week"
)
EVERYDAY_ACRONYMS = word_set(
    """ai api ar ascii cd cpu css csv diy dna dvd gdp gps gpu hd hdmi hr html http id ip it json lcd led os pc pdf pr
    ram sms sql ssd suv tv ui url usb vpn vr wi-fi wifi xml"""
)

# The last word of a name, or the noun that introduces it, tells its type.
ORGANISATION_WORDS = word_set(
    """academy administration agency airlines airways alliance army assembly association authority bank board bureau
    center centre church club co college commission committee company conference congress corp corporation council court
    department exchange fc federation foundation gazette gmbh government group herald holdings hospital inc industries
    institute journal labs league library llc ltd magazine media ministry motors museum nations navy network news office
    orchestra organisation organization parliament partners party plc police post press records school senate service
    services society studio studios systems team technologies times treasury tribune union united university
    ventures"""
)
PLACE_WORDS = word_set(
    """airport arena avenue bay beach boulevard bridge cafe canyon castle city coast county creek desert district empire
    forest harbor harbour hill hills island islands kingdom lake lane mount mountain mountains ocean palace park
    peninsula province region republic river road sea square stadium states station street strip town township valley
    village"""
)
WORK_WORDS = word_set(
    """act album book code episode film form game guide handbook licence license manual movie notice novel pub
    publication report schedule series show song symphony table treaty worksheet"""
)
CONCEPT_WORDS = word_set("award awards battle bowl championship cup day festival prize revolution tax war week year")
FEASTS = word_set("christmas diwali easter eid halloween hanukkah passover ramadan thanksgiving")
LEGISLATURES = word_set("congress parliament senate")
PLACE_OPENERS = word_set("cape fort gulf isle lake mount mt port san santa")

PLACE_PREPOSITIONS = word_set("in near across throughout")
PERSON_NOUNS = word_set(
    """actor actress analyst artist attorney author brother chairman colleague composer cousin daughter director father
    footballer founder friend governor husband journalist king lawyer manager minister mother musician painter
    player poet politician prince princess producer queen reporter secretary singer sister son spokesman spokeswoman
    wife writer"""
)
ORGANISATION_NOUNS = word_set(
    """agency band bank brand broadcaster charity club companies company corporation firm firms giant group maker
    manufacturer newspaper organisation organization publisher regulator retailer startup subsidiary team"""
)
PLACE_NOUNS = word_set("capital city commune country county district island municipality province river town village")
WORK_NOUNS = word_set("album book documentary film game movie novel opera poem series song")
# Products and programs are concepts. They act and own as firms do, but people use them.
PRODUCT_NOUNS = word_set("algorithm app chatbot format language program protocol software tool")
USING_VERBS = word_set("install installed installing run running runs use uses using")

# What follows the name of an organisation: "Acme employees", "Acme's chief".
MEMBERS = word_set(
    """board boss business captain ceo chairman chief coach cofounder customers employee employees executive executives
    fans founder headquarters lawyers manager officials players president products revenue shareholders shares
    spokesman spokesperson spokeswoman squad staff stock users website workers"""
)
SPEECH_VERBS = word_set("added argued asked explained replied said says told wrote")
PERSON_VERBS = word_set("born died laughed married nodded smiled testified who")
ORGANISATION_VERBS = word_set(
    "acquired announced announces launched launches offers operates owns reported reports sells unveiled"
)
CORPORATE_DEEDS = word_set("acquired distributed employed manufactured operated published sponsored")  # before "by"
GREETINGS = word_set("congrats dear hello hey hi thanks")
