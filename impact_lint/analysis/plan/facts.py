"""Three facts that decide how a change is handled: its test suite, the contracts it touches, and its kind."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from impact_lint.analysis.evidence import place_of
from impact_lint.analysis.plan.code import VOCABULARY, code_of, display_name, owner_of, registered, source_users
from impact_lint.analysis.plan.models import schema_model
from impact_lint.analysis.plan.routes import routes_of
from impact_lint.analysis.plan.size import is_production
from impact_lint.analysis.plan.verification import UNKNOWN, Runner
from impact_lint.analysis.surface import counts_as_public, kind_of
from impact_lint.analysis.wording import listed, named
from impact_lint.graph.nodes import Declares, path_of
from impact_lint.index.index import Index
from impact_lint.link.vocabulary import is_listed
from impact_lint.source.file_kinds import is_migration
from impact_lint.syntax.records import Kind

ENDPOINT, INTERFACE, MESSAGE, SCHEMA = CONTRACT_KINDS = ("endpoint", "public interface", "message", "database schema")


@dataclass(frozen=True)
class Contract:
    kind: str
    name: str
    symbol: str
    path: str
    line: int


@dataclass(frozen=True)
class Fact:
    value: str | bool
    evidence: str


@dataclass(frozen=True)
class SuiteFact(Fact):
    command: str
    """Runs the whole suite."""


@dataclass(frozen=True)
class ContractFact(Fact):
    contracts: list[Contract]


@dataclass(frozen=True)
class Facts:
    test_suite: SuiteFact
    contract_change: ContractFact
    change_kind: Fact


def find_facts(index: Index, nodes: Collection[str], edited: Collection[str], runner: Runner) -> Facts:
    production = sorted(path for path in edited if is_production(index, path))
    kind = Fact("analysis", "no production file is edited")
    if production:
        kind = Fact("code", f"it edits {named(production, most=1)}")
    suite = SuiteFact(runner.name, runner.evidence, runner.command)
    return Facts(suite, _contract_fact(index, nodes, production), kind)


def _contract_fact(index: Index, nodes: Collection[str], production: list[str]) -> ContractFact:
    kept, first = set(production), dict[tuple[str, str], Contract]()
    inside = set(nodes)
    for node in nodes:
        for contract in _contracts(index, node, owner_of(index, node) in inside) if path_of(node) in kept else ():
            first.setdefault((contract.kind, contract.name), contract)
    contracts = [*first.values(), *(Contract(SCHEMA, path, path, path, 1) for path in production if is_migration(path))]
    contracts.sort(key=lambda contract: CONTRACT_KINDS.index(contract.kind))
    if contracts:
        kinds = dict.fromkeys(contract.kind for contract in contracts)
        groups = (f"{kind} {named((one.name for one in contracts if one.kind == kind), most=2)}" for kind in kinds)
        return ContractFact(True, "; ".join(groups), contracts)
    if unread := [path for path in production if path in index.problems]:
        return ContractFact(UNKNOWN, f"{named(unread)} could not be read; treat it as a contract change", [])
    return ContractFact(False, f"no {listed(CONTRACT_KINDS).replace(' and ', ' or ')} is edited", [])


def _contracts(index: Index, node: str, is_inside_target: bool) -> Iterator[Contract]:
    place = place_of(index, node)
    where = place.symbol, place.path, place.line
    for route in routes_of(index, node) if not is_inside_target else ():
        yield Contract(ENDPOINT, route.label, *where)
    if not is_inside_target:
        yield from (Contract(ENDPOINT, label, *where) for label in _routes_with_payload(index, node))
    if not is_inside_target and kind_of(index, node) != Kind.MODULE and counts_as_public(index, node):
        yield Contract(INTERFACE, place.symbol, *where)
    if tasks := registered(index, node, Declares.TASK):
        yield Contract(MESSAGE, tasks[0].key, *where)
    elif code_of(index, node).value.name == "Signal":
        yield Contract(MESSAGE, place.symbol, *where)
    if model := schema_model(index, node):
        yield Contract(SCHEMA, display_name(index, model), *where)


def _routes_with_payload(index: Index, node: str) -> list[str]:
    """The routes whose request or response a serializer or schema class, or one of its fields, describes."""
    schema = node if kind_of(index, node) == Kind.CLASS else owner_of(index, node)
    if not schema or not any(
        is_listed(base, VOCABULARY.payload_bases) for base in index.resolver.classes.external_bases(schema)
    ):
        return []
    return [route.label for user in source_users(index, schema) for route in routes_of(index, user)]
