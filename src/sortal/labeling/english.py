"""English words that name matching treats specially. In other languages the corpus's own counts
of lower-case and capitalised words decide alone."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Never a name, in any letter case.
FUNCTION_WORDS = _words("""
    a about above according across after again against all along already also although always am
    among an and another any are around as at be because been before behind being below besides
    between beyond both but by can could despite did do does down during each either even every
    few following for from further furthermore had has have he hello her here hers hi him his how
    however i if in indeed inside instead into is it its just later many me meanwhile might more
    moreover most much must my near neither never nevertheless no nor not now of off often oh ok
    on once one only or other others our out outside over perhaps several shall she should since
    so some sometimes still such than that the their them then there therefore these they this
    those though through throughout thus to today together tomorrow too under unless unlike until
    up upon very was we were what when whenever where whereas whether which while whom whose why
    with within without would yes yesterday yet you your
""")

# A name in the middle of a sentence, but not as its first word.
COMMON_WORDS = _words("""
    academy act actor actress add age air apple area army art ask association author avenue award
    back bank battle bay bear best bill board body book born boy break bridge bring business call
    care case cast castle cats center centre change chance children church city close club coach
    coast college come committee company consider contact council country county court crash cream
    cup data day days department district doctors dogs drive earlier early earth empire end eye
    face fall family fans fast federation fields film find fire first five fly food force form
    foundation four free friends front frozen game gap get girl give giving glass go good
    government gravity group growth half hall hand head heart heat help history hold home hope
    hospital hotel house ice imagine institute island islands job journal keep kingdom lake land
    last law lead league learn leave left let library life light like line live living local long
    look lost love make man march mark may meet members men milk ministry mobile money month
    morning mountain mountains move museum music name nature news next nice night note number
    nurses ocean office officials open order page park part party past patients pay people place
    plan play players please point police polish post power president press price prize province
    public put queen rain read reading republic research researchers rest rise river road rock room
    rose run rush say school science scientists sea second see send service set shell ship show
    side sign singer snow society song space speed spring stand start state states station stop
    store story street students study summer sun system take talk target team tell theatre think
    three time times top town trade traffic train travel try turn two union university us use
    using valley visit visitors voters wait walk war watch water way weather week well who will
    wind winter woman women word work workers world write writer year years
""")

# What follows one of these is a name of its own: "President Reagan".
TITLES = _words("""
    chancellor congressman congresswoman dr gov governor judge mayor minister mr mrs ms pope
    president prof professor rep rev secretary sen senator sir
""")

# A full stop after one of these does not end the sentence.
ABBREVIATIONS = _words("dr ft gen gov lt mr mrs ms mt prof rep rev sen st vs")

# Inside one name: "Ludwig van Beethoven". "Of" is too, after a common word: "Bank of Japan".
PARTICLES = _words("al bin da de del della der di du el ibn la le van von")

# A name that opens so is no person's, and lends nothing to its last word: "South Africa".
PLACE_OPENERS = _words("""
    air ancient british cape central east eastern el fc fort french great greater la lake las latin
    los lower mount new north northern old port real royal saint san santa south southern st the
    united upper west western
""")
