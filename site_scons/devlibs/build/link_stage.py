"""The third stage: each distinct build of a library, linked into one module.

It is apart from the second because its result is large, and most edits need not read it.
"""

from devlibs.build.library import LibraryStage
from devlibs.build.linked import LinkedLibrary
from devlibs.build.stage import Stage
from devlibs.errors import about
from devlibs.llvm import workers


class LinkStage(Stage[dict[str, LinkedLibrary]]):
    """Its result is by `LinkRecipe.code`."""

    def __init__(self, resolved: LibraryStage) -> None:
        name = f"{resolved.library.name}/linked"
        super().__init__(resolved.plan, name, dict[str, LinkedLibrary], [resolved])
        self.resolved = resolved

    def signature(self) -> object:
        return self.resolved.evidence().key

    def _failed(self, result: dict[str, LinkedLibrary]) -> bool:
        return not self.resolved.evidence().key

    def _essence(self, result: dict[str, LinkedLibrary]) -> object:
        return list(result)

    def _compute(self, previous: dict[str, LinkedLibrary] | None) -> dict[str, LinkedLibrary]:
        plan, name, known = self.plan, self.resolved.library.name, previous or {}
        runs = {key: run for each in known.values() for key, run in each.runs.items()}
        builds = {build.code: build for build in self.resolved.result().builds.values()}

        def linked(code: str) -> LinkedLibrary:
            done = known.get(code) or self.resolved.recipe(builds[code]).link(plan.toolchain, runs)
            plan.progress.advance()
            return done

        plan.progress.expect(len(builds), f"linking {name}")
        with about(name):
            return dict(zip(builds, workers.each(linked, builds), strict=True))
