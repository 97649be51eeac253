import pytest

from sortal import SortalError
from sortal.taxonomy import Taxonomy, check_type_name, is_clean, terminal_types, type_words


def test_terminal_types_follow_the_papers_example():
    types = {"/person/artist", "/person/teacher", "/person"}
    assert terminal_types(types) == {"/person/artist", "/person/teacher"}
    assert not is_clean(types)
    assert is_clean({"/person", "/person/artist", "/person/artist/actor"})


def test_a_shared_prefix_is_not_an_ancestor():
    assert terminal_types({"/art", "/artist"}) == {"/art", "/artist"}


def test_ancestors_are_implied_at_any_depth():
    taxonomy = Taxonomy(["/a/b/c/d", "/a-z", "TV/radio"])
    assert taxonomy.types == ["/a", "/a/b", "/a/b/c", "/a/b/c/d", "/a-z", "TV/radio"]
    assert taxonomy.parent_class == [0, 0, 1, 2, 3, 0, 0]
    assert taxonomy.candidate_classes(["/a", "/a/b"]) == [2]
    assert taxonomy.candidate_classes([]) == [0]


@pytest.mark.parametrize("name", ["", "/", "/a/", "/a//b", " a", "/a" * 33])
def test_malformed_names_are_refused(name):
    with pytest.raises(SortalError):
        check_type_name(name)


def test_two_spellings_of_one_type_are_refused():
    with pytest.raises(SortalError, match="letter case"):
        Taxonomy(["/Person/actor", "/person"]).check_spellings()


@pytest.mark.parametrize("name", ["/org/sports_team", "SportsTeam", "/ORG/SPORTS-TEAM"])
def test_type_words(name):
    assert type_words(name) == "sports team"
