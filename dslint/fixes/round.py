"""One round of planning: as many fixes as do not collide, applied to an overlay."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dslint.edits.lower import Lowering, set_aside_by
from dslint.edits.splices import splices_for
from dslint.engine.fix_safety import Roots
from dslint.fixes.claims import Claims, spots_of
from dslint.fixes.overlay import Overlay
from dslint.formats.shared.edit_values import FileChange
from dslint.model.dataset import Dataset
from dslint.model.edits import AddLine, DropFromSplit, Fix, MoveAside, MoveFile, SetAside
from dslint.model.report import Finding
from dslint.storage import paths
from dslint.storage.tree import Tree
from dslint.syntax.text_edit import CannotEditError

Key = tuple[str, str, str]  # tells a finding from one check to the next


@dataclass(eq=False, slots=True)
class Candidate:
    finding: Finding
    fix: Fix

    @property
    def key(self) -> Key:
        return self.finding.dataset, self.finding.rule, self.finding.fingerprint

    @property
    def removes(self) -> bool:
        return any(isinstance(edit, SetAside | DropFromSplit) for edit in self.fix.edits)

    @property
    def reason(self) -> str:
        return f"{self.finding.rule}: {self.fix.summary}"


@dataclass
class Round:
    before: Overlay
    datasets: Sequence[Dataset]
    roots: Roots
    linked: set[str]
    anywhere: Collection[str] = ()  # files that may be edited wherever they lie, as it is only in a copy
    taken: dict[Candidate, list[FileChange]] = field(default_factory=dict)
    refused: dict[Candidate, str] = field(default_factory=dict)
    _folders: dict[Candidate, list[str]] = field(default_factory=dict)  # that each moves as a whole

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.before)

    def play(self, candidates: Sequence[Candidate]) -> Overlay:
        """The overlay with the fixes that are then in `taken`. Those in `refused` cannot be made."""
        lowering = Lowering(self.datasets, self.before)
        # Removals go first, as they make other fixes of the same samples needless.
        candidates = sorted(candidates, key=lambda candidate: not candidate.removes)
        while True:
            self._choose([c for c in candidates if c not in self.refused], lowering)
            after, refusals = self.before.copy(), len(self.refused)
            self._edit_files(after)
            if len(self.refused) == refusals:
                changes = (change for changes in self.taken.values() for change in changes)
                self._move_files(after, changes, (f for c in self.taken for f in self._folders[c]))
                return after

    def make(self, changes: list[FileChange]) -> Overlay:
        """Return the overlay with all of these changes, which must not collide, or refuse them all."""
        folders: list[str] = []
        changes, after = self._checked(folders, changes), self.before.copy()
        by_file: dict[str, list[FileChange]] = defaultdict(list)
        for change in changes:
            if not isinstance(change, MoveAside | MoveFile):
                by_file[spots_of(change)[0].path].append(change)
        for path, edits in by_file.items():
            try:
                self._edit_file(after, path, edits)
            except CannotEditError as error:
                raise CannotEditError(f"{paths.name(path)} cannot be edited: {error}") from None
        self._move_files(after, changes, folders)
        return after

    def _choose(self, candidates: list[Candidate], lowering: Lowering) -> None:
        self.taken, self._folders = {}, {}
        claims, turns = Claims(), dict[str, str]()
        leaving = lowering.references.leaving = set()
        lowering.expect(edit for candidate in candidates for edit in candidate.fix.edits)
        # An image that a fix is about to name waits, to be set aside together with that reference.
        named = {place.path for c in candidates if not c.removes for place in c.finding.problem.related}
        for candidate in candidates:
            rule, samples = candidate.finding.rule, candidate.finding.problem.whole.samples if leaving else ()
            if samples and all(sample.key in leaving for sample in samples):
                continue
            if (turn := _turn(candidate)) and turns.get(turn, rule) != rule:
                continue
            newly = {sample.key for edit in candidate.fix.edits if (sample := set_aside_by(edit))} - leaving
            if not named.isdisjoint(newly):
                continue
            leaving |= newly
            try:
                changes = self._checked(
                    self._folders.setdefault(candidate, []), lowering.lower(candidate.fix.edits)
                )
                accepted = claims.take(changes, "removal" if newly else rule)
            except CannotEditError as error:
                self.refused[candidate], accepted = str(error), None
            if accepted is None:
                leaving -= newly
            else:
                self.taken[candidate] = accepted
                turns[turn] = rule

    def _checked(self, folders: list[str], changes: list[FileChange]) -> list[FileChange]:
        """Return them with each move of a folder as moves of its files. Those are added to `folders`."""
        apart = {
            change.path for change in changes if isinstance(change, MoveFile)
        }  # from their folder's move
        changes = [
            each
            for change in changes
            for each in self._by_file(folders, change)
            if each is change or not (isinstance(each, MoveFile) and each.path in apart)
        ]
        vacated = {change.path for change in changes if isinstance(change, MoveAside | MoveFile)}
        arrivals: dict[str, str] = {}
        for change in changes:
            touched = [spot.path for spot in spots_of(change)]
            root = self.roots.of(touched[0])
            if touched[0] not in self.anywhere and (not root or self.roots.of(touched[-1]) != root):
                raise CannotEditError(f"{paths.name(touched[-1])} lies outside the dataset")
            if touched[0] in self.linked:
                raise CannotEditError(f"the dataset also reaches {paths.name(touched[0])} through a link")
            if isinstance(change, MoveFile) and (
                arrivals.setdefault(change.to, change.path) != change.path
                or (change.to not in vacated and self._exists(change.to))
            ):
                folder, name = paths.name(paths.parent(change.to)), paths.name(change.to)
                raise CannotEditError(f"there is already a {name} in {folder}; rename or remove one of them")
        return changes

    def _by_file(self, moved: list[str], change: FileChange) -> Iterator[FileChange]:
        if not isinstance(change, MoveAside | MoveFile) or self.before.is_readable(change.path):
            yield change
            return
        if not self._tree.is_folder(change.path) and not self.before.is_empty(change.path):
            raise CannotEditError(f"{paths.name(change.path)} cannot be read")
        real_parent = self.before.real(paths.parent(change.path))
        if not self.roots.of(change.path) or self.before.real(change.path) != paths.child(
            real_parent, paths.name(change.path)
        ):
            raise CannotEditError(f"{paths.name(change.path)} is a link, or lies outside the dataset")
        moved.append(change.path)
        files, folders = self.before.list(change.path)
        for name in sorted([*files, *folders]):
            path = paths.child(change.path, name)
            inner = (
                MoveFile(path, paths.child(change.to, name))
                if isinstance(change, MoveFile)
                else MoveAside(path)
            )
            yield from self._by_file(moved, inner)

    def _exists(self, path: str) -> bool:
        folder, name = self._tree.folder(paths.parent(path)), paths.name(path)
        return name in folder.file_set or name in folder.folder_set or name in folder.junk

    def _edit_files(self, after: Overlay) -> None:
        by_file: dict[str, list[tuple[Candidate, FileChange]]] = defaultdict(list)
        for candidate, changes in self.taken.items():
            for change in changes:
                if not isinstance(change, MoveAside | MoveFile):
                    by_file[spots_of(change)[0].path].append((candidate, change))
        for path, edits in by_file.items():
            try:
                self._edit_file(after, path, [change for _, change in edits])
            except CannotEditError as error:
                self._refuse(path, edits, error)

    def _edit_file(self, after: Overlay, path: str, changes: list[FileChange]) -> None:
        exists = not isinstance(changes[0], AddLine) or self._exists(path)
        try:
            data = self.before.read(path) if exists else b""
        except OSError as error:
            raise CannotEditError(f"it cannot be read: {error.strerror}") from None
        if splices := splices_for(path, data, changes, self._encoding(path)):
            after.edit(path, splices, exists=exists)

    def _encoding(self, path: str) -> str | None:
        return next((d.settings.encoding for d in self.datasets if paths.within(path, d.root)), None)

    def _refuse(self, path: str, edits: list[tuple[Candidate, FileChange]], error: CannotEditError) -> None:
        """Each rule's edits are tried alone, so that one rule does not hold up the others."""
        guilty: dict[str, CannotEditError] = {}
        rules = list(dict.fromkeys(candidate.finding.rule for candidate, _ in edits))
        for rule in rules:
            try:
                self._edit_file(Overlay(self.before), path, [e for c, e in edits if c.finding.rule == rule])
            except CannotEditError as own:
                guilty[rule] = own
        guilty = guilty or {rules[-1]: error}
        for candidate, _ in edits:
            if why := guilty.get(candidate.finding.rule):
                self.refused[candidate] = f"{paths.name(path)} cannot be edited: {why}"

    def _move_files(self, after: Overlay, changes: Iterable[FileChange], folders: Iterable[str]) -> None:
        moves = {c.path: getattr(c, "to", None) for c in changes if isinstance(c, MoveAside | MoveFile)}
        after.move(moves)
        after.removed_folders |= {folder for folder in folders if not after.holds_new(folder)}
        # A class folder with no image stops a loader.
        classes = [dataset.root for dataset in self.datasets if dataset.traits.labels_in == "path"]
        left = {f for f in map(paths.parent, moves) if any(paths.within(paths.parent(f), r) for r in classes)}
        after.removed_folders |= {folder for folder in left if after.is_empty(folder)}


def _turn(candidate: Candidate) -> str:
    """Rules of one turn undermine each other's reasons, so a round takes the fixes of only one of them.

    One may remove the copy of an image that another kept, or renumber the class that another chose.
    """
    if candidate.finding.rule.startswith("class-"):
        return "classes"
    return "removals" if not candidate.fix.safe and candidate.removes else ""
