from msgspec.structs import replace

from sqljury.core.domain.database import Database
from sqljury.core.models.providers.scripted import ScriptedModel
from sqljury.core.prompt.build import Prompter
from sqljury.suites.demo import demo_profiles, demo_suite


async def test_a_scripted_reply_depends_on_what_the_context_tells(shop):
    suite, moth = demo_suite(), ScriptedModel(demo_profiles(0)[-1])
    databases = {name: Database(source, shop.schema(), "") for name, source in suite.sources.items()}

    async def replies(note):
        prompter = Prompter(
            replace(suite, context=replace(suite.context, notes=f"{suite.context.notes}\n{note}")), databases
        )
        return {case.id: (await moth.ask(prompter.request(case))).text for case in suite.cases}

    untold, told = await replies(""), await replies("order_items.status is 'Complete' for a finished sale.")
    changed = [case for case in told if told[case] != untold[case]]
    assert len(changed) == 10
    assert all("'Complete'" in told[case] and "'Complete'" not in untold[case] for case in changed)
