from tests.scoring.report.test_bundle import all_text, bundle
from tests.scoring.results.generation.stories import PAIRS, headed


def test_without_stories_a_bundle_holds_neither_the_examples_nor_the_written_stories(write, study):
    run = write("a", headed(PAIRS[:2]))
    files = bundle(study, stories=False)
    assert b'"model": "a"' in files[f"prompts/run-{run.pk}.json"]
    without, whole = all_text(files), all_text(bundle(study))
    for words in ("Priya", PAIRS[0][0][:30]):
        assert words in whole and words not in without
