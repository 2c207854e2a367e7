from tests import making


def test_who_reads_what_names_the_languages(study, lead, rater, client_of):
    making.small_test(study, languages=("en", "de"))
    page = client_of(lead).get(f"{study.url}rounds/").text
    assert "reads</span> German" in page and 'value="de"' in page
