"""Names that any atlas or book of given names has, without case or accents. A hyphen stands for a space."""

from minirag_core.graph.lexicon import word_set


def _keys(text: str) -> frozenset[str]:
    return word_set(text.replace("-", ""))


_COUNTRIES = """afghanistan albania algeria andorra angola argentina armenia australia austria azerbaijan bahamas
    bahrain bangladesh barbados belarus belgium belize benin bhutan bolivia bosnia botswana brazil brunei bulgaria
    burkina-faso burma burundi cambodia cameroon canada chile china colombia congo costa-rica croatia cuba cyprus
    czechia czechoslovakia denmark djibouti ecuador egypt el-salvador england eritrea estonia eswatini ethiopia fiji
    finland france gabon gambia georgia germany ghana great-britain britain greece greenland grenada guatemala guinea
    guyana haiti honduras hungary iceland india indonesia iran iraq ireland israel italy jamaica japan jordan
    kazakhstan kenya korea kosovo kuwait kyrgyzstan laos latvia lebanon lesotho liberia libya liechtenstein lithuania
    luxembourg macedonia madagascar malawi malaysia maldives mali malta mauritania mauritius mexico moldova monaco
    mongolia montenegro morocco mozambique myanmar namibia nepal netherlands new-zealand nicaragua niger nigeria norway
    oman pakistan palestine panama papua-new-guinea paraguay peru philippines poland portugal puerto-rico qatar romania
    russia rwanda samoa saudi-arabia scotland senegal serbia seychelles sierra-leone singapore slovakia slovenia
    somalia soviet-union spain sri-lanka sudan suriname sweden switzerland syria taiwan tajikistan tanzania thailand
    togo tonga trinidad tunisia turkey turkmenistan uganda ukraine united-arab-emirates uruguay uzbekistan venezuela
    vietnam wales yemen yugoslavia zambia zimbabwe"""
_REGIONS = """africa america antarctica arctic asia atlantic balkans caribbean earth europe latin-america mediterranean
    middle-east oceania pacific sahara scandinavia siberia alabama alaska arizona arkansas california carolina colorado
    connecticut dakota delaware florida hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland
    massachusetts michigan minnesota mississippi missouri montana nebraska nevada new-england new-hampshire new-jersey
    new-mexico new-york ohio oklahoma oregon pennsylvania tennessee texas utah vermont virginia washington wisconsin
    wyoming alberta british-columbia manitoba nova-scotia ontario quebec saskatchewan new-south-wales queensland
    tasmania bavaria catalonia crimea gujarat kashmir kerala maharashtra normandy punjab sicily tamil-nadu tibet
    tuscany yorkshire"""
_CITIES = """abu-dhabi accra addis-ababa adelaide algiers amman amsterdam ankara athens atlanta auckland austin baghdad
    baltimore bangalore bangkok barcelona beijing beirut belfast belgrade bengaluru berlin bern birmingham bogota boston
    brisbane bristol brooklyn brussels bucharest budapest buenos-aires cairo calgary cambridge canberra caracas cardiff
    casablanca chengdu chennai chicago cincinnati cleveland cologne copenhagen dakar dallas damascus delhi denver
    detroit dhaka doha dubai dublin edinburgh frankfurt geneva glasgow guangzhou hamburg hanoi havana helsinki
    hong-kong houston hyderabad indianapolis islamabad istanbul jakarta jerusalem johannesburg kabul karachi kathmandu
    kinshasa kolkata kuala-lumpur kyiv kyoto lagos lahore las-vegas leeds lima lisbon liverpool london los-angeles lyon
    madrid manchester manhattan manila marseille melbourne memphis miami milan milwaukee minneapolis montreal moscow
    mumbai munich nairobi naples nashville new-delhi new-orleans osaka oslo ottawa oxford paris perth philadelphia
    pittsburgh portland prague riga rio-de-janeiro riyadh rome rotterdam sacramento san-antonio san-diego san-francisco
    san-jose santiago sao-paulo seattle seoul shanghai shenzhen st-louis st-petersburg stockholm sydney taipei tallinn
    tampa tehran tel-aviv tokyo toronto tunis turin vancouver venice vienna vilnius warsaw wellington zagreb zurich"""
PLACES = _keys(f"{_COUNTRIES} {_REGIONS} {_CITIES}")

COMPASS = word_set("north south east west northern southern eastern western central greater upper lower")

NATIONALITIES = word_set(
    """afghan african american arab argentine argentinian asian australian austrian belgian brazilian british bulgarian
    canadian chilean chinese colombian croatian cuban czech danish dutch egyptian english european filipino finnish
    french german greek hungarian indian indonesian iranian iraqi irish israeli italian jamaican japanese kenyan korean
    lebanese mexican moroccan nigerian norwegian pakistani palestinian persian polish portuguese romanian russian saudi
    scottish serbian soviet spanish swedish swiss syrian thai turkish ukrainian vietnamese welsh"""
)

# Abbreviations that documents use without ever spelling them out.
ABBREVIATIONS = {
    "US": "United States",
    "USA": "United States",
    "UK": "United Kingdom",
    "EU": "European Union",
    "UN": "United Nations",
    "UAE": "United Arab Emirates",
    "USSR": "Soviet Union",
}

GIVEN_NAMES = word_set(
    """aaron abdul abigail adam adrian ahmed aisha alan albert alberto alejandro alex alexander alexandra alfred ali
    alice alicia alison amanda amelia amir amit amy ana anders andre andrea andreas andrew andy angela anil anita ann
    anna anne anthony antoine antonio arthur ashley barbara barry ben benjamin bernard beth betty bill billy bob bobby
    brad brandon brenda brett brian bruce bruno bryan caleb cameron carl carla carlos carmen carol caroline catherine
    charles charlie charlotte chloe chris christina christine christopher claire clara claude claudia colin connor
    craig cynthia dan daniel danny dave david deborah dennis derek diana diane diego dmitri donald donna dorothy doug
    douglas dylan ed eddie edward elena elizabeth ella ellen emily emma eric erik erin ernest ethan eugene eva evan
    fatima felix fernando fiona francesco francis francisco francois frank franz fred frederick friedrich gabriel gary
    george gerald giovanni giuseppe gordon grace graham greg gregory hannah hans harold harry hassan heather helen henri
    henry hiroshi howard hugh hugo ian ibrahim igor ingrid irene isaac isabel isabella ivan jack jackie jacob jacques
    jake james jamie jan jane janet jared jason javier jay jean jeff jeffrey jennifer jenny jeremy jerry jesse jessica
    jill jim jimmy joan joanna joao joe joel johann john johnny jon jonathan jorge jose joseph josh joshua joyce juan
    judith judy julia julian julie justin karen karl kate katherine kathleen katie keith kelly ken kenneth kevin kim
    kyle larry laura lauren lawrence leo leon leonard lewis liam linda lisa liz louis louise lucas lucy luis luke manuel
    marc marco marcus margaret maria marie mario mark marta martha martin mary matt matthew max megan melissa mia
    michael michel michelle miguel mike mohamed mohammed monica muhammad nadia nancy natalie natasha nathan neil
    nicholas nick nicolas nicole nina noah olga oliver olivia omar oscar otto pablo pamela paolo patricia patrick paul
    paula pedro pete peter phil philip pierre priya rachel rafael rahul raj ralph ravi raymond rebecca ricardo richard
    rick rita rob robert roberto robin roger ron ronald rosa roy russell ruth ryan sally sam samantha samuel sandra
    sanjay sara sarah scott sean sebastian sergei sergio sharon simon sofia sophia sophie stanley stefan stephanie
    stephen steve steven stuart susan sven ted teresa terry thomas tim timothy tina todd tom tommy tony tyler victor
    vincent vladimir walter wayne wendy wilhelm william wolfgang yuki yusuf zachary zoe"""
)
