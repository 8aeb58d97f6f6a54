"""Make odd but well-formed programs out of the cases and fixtures. None of them is ever run."""

import ast
import copy
import random
from functools import cache
from pathlib import Path

from tests.cases.reader import all_cases

FIXTURES = Path(__file__).parents[2] / "fixtures"

# BODY stands for the statements that are wrapped, and OLD for the expression that is replaced.
# Each ANY becomes another expression of the program.
BLOCKS = [
    "for item in ANY:\n BODY",
    "for first, second in ANY:\n BODY\n if ANY: break\nelse:\n ANY",
    "for turn in range(3):\n BODY",
    "for turn in []:\n BODY",
    "while ANY:\n BODY",
    "while True:\n if ANY: continue\n BODY",
    "if ANY:\n BODY",
    "if ANY:\n BODY\nelse:\n raise ANY",
    "try:\n BODY\nexcept ANY as error:\n ANY\nfinally:\n BODY",
    "with ANY as held:\n BODY",
    "match ANY:\n case [first, *rest]:\n  BODY\n case {'a': first}:\n  BODY",
    "def uncalled(X, y, X_train, X_test):\n BODY",
    "def called(df=ANY, *more, **options):\n BODY\n return ANY\nX = called(ANY)",
    "def generator():\n BODY\n yield ANY\nX, y = generator()",
    "def recursive(X):\n BODY\n return recursive(ANY)\nrecursive(ANY)",
    "def often(X):\n BODY\n return ANY\n[often(ANY) for i in range(4) for j in range(4)]",
    "class Wrapped(ANY):\n BODY",
]
EXPRESSIONS = [
    *["None", "True", "0", "-1", "0.0", "1.5", "1e999", "10**30", "1j", "''", "b'a'", "..."],
    *["[]", "()", "{}", "unbound", "-OLD", "~OLD", "not OLD", "len(OLD)", "f'{OLD}'"],
    *["[OLD]", "(OLD, ANY)", "{OLD}", "{ANY: OLD}", "[*OLD]", "{**OLD}", "lambda *a: OLD"],
    *["OLD[ANY]", "OLD[ANY:ANY]", "OLD[::0]", "OLD[:, ANY]", "OLD[()]", "OLD[-9]", "OLD.T"],
    *["OLD + ANY", "OLD * ANY", "OLD / 0", "OLD % ANY", "OLD < ANY", "OLD in ANY", "OLD or ANY"],
    *["OLD if ANY else ANY", "[ANY for X in OLD]", "OLD()", "OLD(ANY)", "ANY(OLD)", "ANY(*OLD)"],
]


@cache
def seeds():
    """Each project to start from, as the text of its files by name."""
    projects = [case.files for case in all_cases()]
    projects += [{path.name: path.read_text("utf-8")} for path in sorted(FIXTURES.glob("*/*.py"))]
    return [files for files in projects if scripts(files)]


def scripts(files):
    return [name for name, text in files.items() if name.endswith(".py") and _has_code(text)]


@cache
def _has_code(text):
    try:
        return bool(ast.parse(text).body)
    except SyntaxError:
        return False


def mutant(seed, number):
    """The files of one project, of which one script is changed in a few places."""
    rng = random.Random(f"{seed}:{number}")
    files, donor = rng.choice(seeds()), rng.choice(seeds())
    name = rng.choice(scripts(files))
    mutator = Mutator(rng, ast.parse(files[name]), ast.parse(donor[scripts(donor)[0]]))
    for change in rng.choices(CHANGES, k=rng.randint(1, 8)):
        change(mutator)
    return files | {name: ast.unparse(ast.fix_missing_locations(mutator.tree)) + "\n"}


class Mutator:
    def __init__(self, rng, tree, donor):
        self.rng, self.tree, self.donor = rng, tree, donor

    def delete(self):
        block, at = self._statement()
        block[at] = ast.Pass()

    def swap(self):
        block, at = self._statement()
        block[at - 1], block[at] = block[at], block[at - 1]

    def duplicate(self):
        self._insert(self._copy_of_statement(self.tree))

    def borrow(self):
        self._insert(self._copy_of_statement(self.donor))

    def move(self):
        block, at = self._statement()
        statement, block[at] = block[at], ast.Pass()
        self._insert(statement)

    def wrap(self):
        block, at = self._statement()
        span = slice(at, at + self.rng.randint(1, 5))
        block[span] = self._filled(self.rng.choice(BLOCKS), BODY=block[span])

    def replace_expression(self):
        self._replace(self.rng.choice(EXPRESSIONS))

    def misplace_expression(self):
        self._replace("ANY")

    def drop_argument(self):
        call = self._call(self.tree)
        if arguments := self.rng.choice([call.args, call.args, call.keywords]):
            arguments.pop(self.rng.randrange(len(arguments)))

    def borrow_arguments(self):
        call, other = self._call(self.tree), copy.deepcopy(self._call(self.donor))
        call.args, call.keywords = self.rng.choice([call.args, other.args]), other.keywords

    def borrow_method(self):
        call, other = self._call(self.tree), self._call(self.donor)
        if isinstance(call.func, ast.Attribute) and isinstance(other.func, ast.Attribute):
            call.func.attr = other.func.attr

    def _statement(self, tree=None):
        places = [
            (block, at)
            for block in blocks(tree or self.tree)
            for at, statement in enumerate(block)
            if not isinstance(statement, ast.Import | ast.ImportFrom)
        ]
        return self.rng.choice(places or [((tree or self.tree).body, 0)])

    def _copy_of_statement(self, tree):
        block, at = self._statement(tree)
        return copy.deepcopy(block[at])

    def _insert(self, statement):
        block, at = self._statement()
        block.insert(at + 1, statement)

    def _call(self, tree):
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        return self.rng.choice(calls or [ast.parse("f()").body[0].value])

    def _expression(self):
        return self.rng.choice(list(expressions(self.tree)) or [ast.Constant(None)])

    def _replace(self, template):
        old = self._expression()
        new = self._filled(template, OLD=old)[0].value
        self.tree = Substitution(lambda node: new if node is old else None).visit(self.tree)

    def _filled(self, template, **given):
        def filling(node):
            match node:
                case ast.Name("ANY"):
                    return copy.deepcopy(self._expression())
                case ast.Expr(ast.Name("BODY" as name)) | ast.Name("OLD" as name):
                    return copy.deepcopy(given[name])

        return Substitution(filling).visit(ast.parse(template)).body


CHANGES = [change for name, change in vars(Mutator).items() if not name.startswith("_")]
CHANGES += [Mutator.replace_expression, Mutator.misplace_expression] * 3


class Substitution(ast.NodeTransformer):
    def __init__(self, replacement):
        self.replacement = replacement

    def visit(self, node):
        return self.replacement(node) or self.generic_visit(node)


def blocks(tree):
    for node in ast.walk(tree):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list) and block:
                yield block


def expressions(node):
    """Those in whose place any other expression may stand."""
    for child in ast.iter_child_nodes(node):
        is_read = isinstance(getattr(child, "ctx", ast.Load()), ast.Load)
        if isinstance(child, ast.expr) and is_read and not _needs_its_place(child):
            yield child
        if not isinstance(child, ast.JoinedStr | ast.pattern):
            yield from expressions(child)


def _needs_its_place(node):
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    return any(isinstance(part, ast.Slice | ast.Starred) for part in parts)
