from scoring.report.chapters import freeze
from scoring.report.printouts import start_printout
from scoring.report.sharing import Sharing
from scoring.results.dataset import Norm, add_norm
from scoring.results.designs import Design
from scoring.results.plan.record import fix_plan
from scoring.results.snapshots import Scope
from scoring.scores.exclusion_rules import RuleSettings, add_rule
from scoring.scores.exclusions import exclude
from tests.blinding.world import ANSWER, LEAD, SOURCE, UNBLINDED
from tomlab.labs.audit import COMMAND

ROUTES = {
    "results": LEAD,
    "plan": LEAD,
    "remove-planned-analysis": LEAD,
    "fix-plan": LEAD,
    "plan-text": LEAD,
    "api-plan": LEAD,
    "api-planned-analyses": LEAD,
    "api-planned-analysis": LEAD,
    "api-fix-plan": LEAD,
    "api-plan-text": LEAD,
    "exclusions": LEAD,
    "lift-exclusion": LEAD,
    "exclusion-rules": LEAD,
    "lift-exclusion-rule": LEAD,
    "api-exclusion-rules": LEAD,
    "api-exclusion-rule": LEAD,
    "group-labels": LEAD,
    "api-group-labels": LEAD,
    "norms": LEAD,
    "name-instrument": LEAD,
    "remove-norm": LEAD,
    "remove-comparison": LEAD,
    "delete-snapshot": LEAD,
    "api-exclusions": LEAD,
    "api-exclusion": LEAD,
    "api-instrument": LEAD,
    "api-norms": LEAD,
    "api-norm": LEAD,
    "api-saved-comparison": LEAD,
    "api-snapshots": LEAD,
    "api-snapshot": LEAD,
    "test-results": UNBLINDED,
    "item-results": UNBLINDED,
    "result-answers": UNBLINDED,
    "result-figures": UNBLINDED,
    "result-figure": UNBLINDED,
    "study-figure": UNBLINDED,
    "api-study-figure": UNBLINDED,
    "compare-results": UNBLINDED,
    "save-comparison": UNBLINDED,
    "analyses": UNBLINDED,
    "save-analysis": UNBLINDED,
    "remove-analysis": LEAD,
    "study-analyses": UNBLINDED,
    "save-study-analysis": UNBLINDED,
    "remove-study-analysis": LEAD,
    "api-analysis": UNBLINDED,
    "sitting-results": UNBLINDED,
    "publish": UNBLINDED,
    "publish-test": UNBLINDED,
    "start-printout": UNBLINDED,
    "start-test-printout": UNBLINDED,
    "printout": UNBLINDED,
    "printout-file": UNBLINDED,
    "export-table": UNBLINDED,
    "export-test-table": UNBLINDED,
    "api-totals": UNBLINDED,
    "api-tables": LEAD,
    "api-table-rows": UNBLINDED,
    "api-export": UNBLINDED,
    "api-results": UNBLINDED,
    "api-comparison": UNBLINDED,
    "api-result-figure": UNBLINDED,
    "api-saved-comparisons": UNBLINDED,
    "api-report": UNBLINDED,
    "api-bundle": UNBLINDED,
}


def furnish(world):
    test = world.test
    exclusion = exclude(test, test.stories.last(), reason="Garbled.", by=world.by)
    rule = RuleSettings(kind="attribute", attribute="age", value="7")
    design = Design(sources=(f"{SOURCE} 1", f"{SOURCE} 2"))
    world.arguments.update(
        exclusion=exclusion.pk,
        rule=add_rule(world.study, rule, by=world.by).pk,
        table="ratings",
        format="xlsx",
        figure="dots",
        analysis="people",
        norm=add_norm(test, Norm("total", "Adults", "A paper", 50), by=world.by).pk,
        comparison=test.comparisons.create(design=design.model_dump(mode="json"), digest="").pk,
        snapshot=freeze(Scope(world.study), "Earlier", by=COMMAND).pk,
    )
    fix_plan(world.study, by=world.by)
    world.study.group_labels.create(factor="language", level="English", label="EN", position=0)
    printout = start_printout(Scope(world.study), Sharing(), by=COMMAND)
    printout.path.parent.mkdir(exist_ok=True)
    printout.path.write_text(f"{SOURCE} {ANSWER}")
    printout.state = "whole"
    printout.save()
    world.arguments["printout"] = printout.pk
    world.special["printout-file"] = {"name": "bundle.zip"}
    world.special["result-figure"] = {"format": "svg"}
    world.special["study-figure"] = {"figure": "battery", "format": "svg"}
    world.special["api-study-figure"] = {"figure": "battery"}
