import json

import pytest
from support import marked, save, spans

import sortal
from sortal import SortalError

TEXT = [{"text": "We saw Ada Lovelace in Paris."}]


@pytest.fixture
def label(tmp_path):
    def run(kb, corpus=TEXT, type_map=None, **options):
        mapping = type_map and save(tmp_path / "map", type_map)
        output, kb = tmp_path / "out.jsonl", save(tmp_path / "kb", kb)
        summary = sortal.label(corpus, output, kb=kb, type_map=mapping, outside=False, **options)
        return [it for record in sortal.read(output) for it in spans(record)], summary

    return run


@pytest.mark.parametrize(
    "table",
    [
        "Ada Lovelace\tperson\nParis\tcity\n",
        "Ada Lovelace, person\nParis, city",
        "\ufeffName;Type\r\nAda Lovelace;person\r\n;\r\nParis;city\r\n",
        "My list,\n,\nTYPE,NAME\nperson,Ada Lovelace\ncity,Paris\n",
        "My list\n\nAda Lovelace,person,\nParis,city,\nLima,City,\n",
        "Who,Type\nAda Lovelace,person\nParis,city\nwho,city\n",
        "types\twho\nperson\tAda Lovelace\ncity\tParis\n",
        "```csv\nname,kind\nAda Lovelace,person\nParis,city\n```\n",
        "Motown,label\nAda Lovelace,person\nParis,city\nStax,label\n",
        "sep=;\nAda Lovelace;person\nParis;city\n",
        'id,name,aliases,types,note\n1,"King, Ada",Ada|Ada Lovelace,person,x\n2,Paris,,city,\n',
    ],
)
def test_tables_as_people_save_them(label, table):
    assert label(table)[0] == [("Ada Lovelace", ["person"]), ("Paris", ["city"])]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "is empty"),
        ("Ada Lovelace\nParis\n", "columns are not clear"),
        ("Lima,city\nRio,city\nParis, Texas,city\n", "line 3: the row has 3 cells"),
        ("who,category\nParis,city\n", "line 1: 'category' could be a heading or a value"),
        ("".join(f"Paris,{it}\n" for it in "abcde"), "a type of its own, such as 'e'"),
        ("name,type\n,city\n", "line 2: the row has no name"),
        ("name,type\nParis,\n", "no row with a type"),
    ],
)
def test_unclear_tables_are_refused(label, table, message):
    with pytest.raises(SortalError, match=message):
        label(table)


def test_a_lists_capitals_give_way_where_the_text_has_a_type_in_lower_case(label):
    drugs = "Aspirin,drug\nIbuprofen,drug\nFolic Acid,drug\nCodeine,drug\n"
    text = "Aspirin helps. We sell aspirin, ibuprofen, folic acid and an apple to Bayer and Apple."
    found, summary = label(drugs + "Apple,firm\nBayer,firm\n", [{"text": text}])
    drug_names = ["Aspirin", "aspirin", "ibuprofen", "folic acid"]
    assert found == [(it, ["drug"]) for it in drug_names] + [
        ("Bayer", ["firm"]),
        ("Apple", ["firm"]),
    ]
    assert (summary["names"], summary["names_in_any_case"]) == (6, 4)


def test_titles_that_are_everyday_words_keep_their_capitals(label):
    films = "".join(f"{it},film\n" for it in ("Heat", "Crash", "Jaws", "Casablanca", "Fargo"))
    text = "In the heat of the crash their jaws fell. We saw Casablanca and Fargo."
    assert [name for name, _ in label(films, [{"text": text}])[0]] == ["Casablanca", "Fargo"]


def test_the_map_falls_back_or_leaves_out_and_counts(label):
    mentions, summary = label(
        "Ada Lovelace\tmath|topic\nParis\ttown|colour\n",
        type_map="math\t/person/scientist\nTown\t/Place/City\ncolour\t/colour\n",
        types=["/person", "/place/city"],
    )
    assert mentions == [("Ada Lovelace", ["/person"]), ("Paris", ["/place", "/place/city"])]
    assert summary["types_fallen_back"] == {"/person/scientist": {"to": "/person", "entities": 1}}
    assert (summary["types_left_out"], summary["unmapped_types"]) == ({"/colour": 1}, {"topic": 1})


def test_a_map_that_fits_nothing_is_an_error(label):
    with pytest.raises(SortalError, match="the type map has none of its types, such as town"):
        label("Paris\ttown\n", type_map="city\t/city\n")


def test_links_outrank_names(label):
    kb = "id,name,wikipedia,types\nQ1,Paris,Paris,city\nQ2,Paris,Paris (myth),hero\n"
    record = marked("[Paris] , [he] , [it] , [Paris] , Paris")
    entities = ["paris_(myth)", "Q2", "https://en.wikipedia.org/wiki/Paris", "Paris, Texas"]
    for mention, entity in zip(record["mentions"], entities, strict=True):
        mention["entity"] = entity
    mentions, summary = label(kb, [record])
    assert [types for _, types in mentions] == [["hero"], ["hero"], ["city"], ["city", "hero"]]
    assert (summary["by_source"], summary["unknown_links"]) == ({"link": 3, "name": 1}, 1)


def claim(number, rank="normal"):
    return {"rank": rank, "mainsnak": {"datavalue": {"value": {"numeric-id": number}}}}


def wikidata():
    entities = [
        {
            "id": "Q1",
            "labels": {"en": {"value": "Augusta King"}, "fr": {"value": "Paris"}},
            "aliases": {"en": [{"value": "Ada Lovelace"}]},
            "claims": {"P31": [claim(5), claim(20, "deprecated")], "P106": [claim(10)]},
        },
        {
            "id": "Q2",
            "labels": {"mul": {"value": "Paris"}},
            "aliases": [],
            "claims": {
                "P31": [{"mainsnak": {"datavalue": {"value": {"id": "Q20"}}}}, {"mainsnak": {}}]
            },
        },
        {"id": "Q10", "claims": {"P279": [claim(11)]}},
        {"id": "Q11", "claims": {"P279": [claim(10), claim(12)]}},  # a cycle
    ]
    return "[\n" + ",\n".join(map(json.dumps, entities)) + "\n]\n"


def test_wikidata_climbs_subclass_chains_through_cycles(label):
    mentions, _ = label(wikidata(), type_map="Q5\thuman\nwd:Q12\tscientist\nQ20\tcity\n")
    assert mentions == [("Ada Lovelace", ["human", "scientist"]), ("Paris", ["city"])]


@pytest.mark.parametrize("cut", [2, 30])
def test_a_cut_off_wikidata_dump_is_refused(label, cut):
    with pytest.raises(SortalError, match="cut off"):
        label(wikidata()[:-cut], type_map="Q5\thuman\n")


def test_dbpedia(label):
    page, kind = "<http://dbpedia.org/resource/", "<http://dbpedia.org/ontology/"
    is_a, schema = (
        "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>",
        "<http://www.w3.org/2000/01/",
    )
    triples = f"""# started
{page}Ada%20Lovelace> {is_a} <http://www.w3.org/2002/07/owl#Thing> .
{page}Paris_(city)> {is_a} {kind}Town> .
{page}Ada%20Lovelace> {is_a} {kind}Person> .
{page}Paris_(city)> {schema}rdf-schema#label> "Lut\\u00E8ce"@en .
{kind}Town> {schema}rdf-schema#subClassOf> {kind}Place> .
"""
    assert label(triples)[0] == [("Ada Lovelace", ["Person"]), ("Paris", ["Town"])]
    assert label(triples, [{"text": "Lutèce"}], "dbo:Place\t/place\n")[0] == [
        ("Lutèce", ["/place"])
    ]
    with pytest.raises(SortalError, match="line 6"):
        label(triples[:-9])


PEOPLE = "Ada Lovelace\t/person/actor|/person/politician|/location/city\nParis\t/location/city\n"


def test_siblings_become_their_parent(label):
    mentions, summary = label(PEOPLE, prune_siblings=True)
    assert mentions[0] == ("Ada Lovelace", ["/location", "/location/city", "/person"])
    assert summary["thinned_by_pruning"] == 1


def test_types_that_a_document_has_too_seldom_are_dropped(label):
    mentions, summary = label(PEOPLE, [*TEXT, {"text": "Paris"}], prune_min_count=2)
    assert [types for _, types in mentions] == [["/location", "/location/city"]] * 2
    assert (summary["thinned_by_pruning"], summary["dropped_by_pruning"]) == (1, 1)


def test_candidates_that_a_coarse_model_rules_out_are_dropped(label, model):
    corpus = [{"text": "Paris won the election ."}, {"text": "The mayor of Paris spoke ."}]
    mentions, _ = label("Paris\t/person/hero|/location/town\n", corpus, prune_coarse=model)
    assert [types[-1] for _, types in mentions] == ["/person/hero", "/location/town"]
