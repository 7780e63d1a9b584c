"""Everyday English words. A name made of them is seldom a person's, and some of them make no topic."""

from functools import lru_cache

from minirag_core.graph.lexicon import ORDINARY, word_set

# Verbs and vague words: a phrase that has one is a turn of speech.
UNTOPICAL = ORDINARY | word_set(
    """able across actual ago ahead allow amazing amount appear apply ask away bad become began begin believe big bigger
    biggest bit brought came certain comes coming continue couple create days different done due early easy eight end
    enough entire exciting extra fantastic far favorite favourite felt five forward found four full fun gave gets gives
    goes gone half happen held help high hours huge idea ideas important incredible interesting keeps kept kind known
    large late latest least leave left less likely little long lot low main makes means million billion minutes months
    move near needs new nine old ones others paid past per percent possible pretty previous provide quite rather ready
    receive recent require saw says seem seen sense sent set seven share show shown shows similar six small solid sort
    sound specific spend spent stuff super taken takes ten thing thought thoughts times told took top toward towards
    turn uses various versus via vibe vibes wants way ways week weeks went whole withheld works worth would years"""
)

_COMMON = UNTOPICAL | word_set(
    """access account action active address advanced age agent air animal annual answer app area art article audio auto
    award baby balance ball band base basic battery beauty bed benefit black blood blue board body bonus border box boy
    brain brand break budget build business buy cable camera campaign capital car card care career case cash cat cause
    change channel charge chart chat chief child choice class clean climate close cloud code coffee cold color colour
    comment common contact content control copy core cost cover credit crime cross culture current customer cyber daily
    dance dark data date dead deal death deep defense design detail device digital direct dog door double dream drive
    east edge editor energy engine entry error estate event express eye face fact fair fall family fan farm fast father
    feature federal field final finance fire fit floor focus food foot force foreign free fresh friend front fund future
    gain garden gas gift girl glass global goal gold golden grand green ground growth guide hand hard head health heart
    heat heavy history holiday home hot house human ice image impact income index interest issue item job join key kid
    kitchen land language law lead learn legal letter level life light limit link list live local lock loss lost machine
    magic mail major man map market master match media medical member memory men menu message method middle mind mini
    mobile mode model modern money month moon mother motor music name national natural nature net night north number
    offer official oil online open option order page paper parent pass pay peace performance personal phone photo pick
    picture place plan plant platform play player point police policy pool post power practice premium price prime print
    private prize pro problem process product profit program project property public quality question race radio range
    rank rate real reason record red result return review risk rock role room round rule run safe safety sale scale
    science score screen search season secret security select sign silver simple single site size sky smart snow social
    soft source south space special speed sport spring staff stage standard star state status steel stock stop storage
    store storm story strong student study style subject summary summer sun support switch system target task tax tea
    tech term test text theory ticket title tool topic touch tour track trade travel tree trust type ultra unit update
    user value video view vision voice wall war water wave weather web west white wild wind window winter woman women
    word work world year young youth zero"""
)
_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "ship", "ology", "ical", "ional", "ous", "ive", "able", "ible",
            "ful", "ally", "ing", "ated", "ized", "ised", "ified", "ence", "ance", "ture")  # fmt: skip


@lru_cache(maxsize=50_000)
def is_common(word: str) -> bool:
    word = word.lower()
    stems = (word, word.removesuffix("s"), word.removesuffix("ed"), word.removesuffix("ly"))
    return not _COMMON.isdisjoint(stems) or (len(word) > 6 and stems[1].endswith(_ENDINGS))
