"""Every limit on what leaklint reads and follows. docs/files.md lists those that users can meet."""

# Input. Past these, a file or a search is refused with an LK000.

MEGABYTE = 1_000_000
CODE_BYTES = 5 * MEGABYTE
"""A script, or all the code of one notebook."""
NOTEBOOK_BYTES = 300 * MEGABYTE
"""A notebook with its outputs."""
PARSER_FRAMES = 1_000
"""The recursion left to a parser. Python 3.11 builds three levels of a tree for each."""
NEWER_STATEMENT_TOKENS = 2_000
NEWER_STATEMENT_DEPTH = 25
"""One statement given to libcst, whose parser can overflow the process's stack."""
PROJECT_FOLDERS = 20_000
LOOSE_FOLDERS = 2_000
"""The folders searched for importers and writers, inside a project and outside any."""
CACHE_IN_MEMORY = 100 * MEGABYTE
"""What the language server and a kernel keep between checks. The least recently used goes first."""
GIT_SECONDS = 30
"""The wait for Git's list of tracked files. Without it, ignored files are checked too."""

# Settings files and stages. Past the first five, a file gets an LK000 warning.

SETTINGS_BYTES = 250_000
SETTINGS_VALUES = 50_000
"""The keys and values in one file, where each use of a YAML alias counts as a copy."""
SETTINGS_DEPTH = 50
STAGES_OF_SCRIPT = 12
"""The different commands for one script that are followed."""
FURTHER_STAGES_FUEL = 30_000
"""Once a script has spent this much, it is not run with another command."""
SETTINGS_FILES = 1_000
SETTINGS_FOLDER_DEPTH = 4
"""The files that are searched for stages and names, and how deep inside a folder like `conf`."""
DECLARED_STAGES = 500
"""What `foreach` and `matrix` in one file, or one `expand`, give."""
COMMAND_LENGTH = 10_000
MAKE_EXPANSIONS = 200
"""The variables that are replaced in one line of a Makefile."""
HYDRA_CONFIGS = 400
"""The files that are read to compose one configuration, each of them twice."""
PATH_DEPTH = 8
"""The joins within joins in which the known parts of a path are looked for."""
FLOW_STEPS = 200
"""The steps of one Metaflow run."""

# Notebooks that are kept as text. Past these, the text is taken for prose.

HEADER_BYTES = 16_000
"""The start of a file, which must show that it is a notebook."""
PROSE_LINE = 10_000
"""The characters of a line that are searched for inline code."""

# Imports. Past these, a module counts as installed.

WRITERS = 8
"""The programs that are followed because they write one file. More get an LK000."""
FOLDERS_ABOVE_LOOSE_FILES = 2
"""How far up an import is looked for, outside any repository."""
NAMESPACE_DEPTH = 3
"""How deep a folder without `__init__.py` may hold its first module and still be a package."""

# Budgets. Past these, the statement is abandoned with an LK000. One unit of fuel pays for a
# statement, an iteration or a join.

STATEMENT_FUEL = 200_000
"""For one top-level statement, or one uncalled function."""
PROGRAM_FUEL = 1_000_000
NEEDED_FUEL = 50_000
"""For one that is run again with no call deferred. Past it, the earlier result stands."""
ESTIMATOR_CALL_FUEL = 10
"""What one call of an estimator inside another costs."""
CALL_DEPTH = 500
DISTINCT_CALLS = 1_000
"""Calls of one function with different arguments, within one top-level statement."""
ESTIMATOR_DEPTH = 30
LEAK_PATHS = 2_000
"""The pairs of a step and a split in one program. Past it, later splits are not told apart."""
INTERPRETER_FRAMES = 20_000
"""The recursion limit during analysis. The interpreter's recursion costs no C stack."""

# Shortcuts. Past these, calls are deferred or share a result.

CALLS_IN_OTHER_FILES = 30
"""The calls that an uncalled function makes within other files before any is deferred."""
CALLS_WITH_LEARNED = 100
"""The further ones, if they are given something that was changed by a statistic."""
SMALL_PROGRAM_FUEL = 3_000
"""A program that spends less is analysed with no call deferred."""
FUEL_BEFORE_FEWER_REPEATS = 1_000
REPEATS_FUEL = 150
"""Once a program has passed the first, and a loop's repeats the second, that loop runs once."""
CALLS_BEFORE_REUSE = 12
FUEL_BEFORE_REUSE = 3_000
"""Once a statement has passed both, calls of a function with similar arguments share a result."""

# Precision. Past these, a value is widened to one that says less, never to a wrong one.

RECURSIVE_CALLS = 2
"""Active calls of one function. A further one is treated as unknown code."""
UNROLLED_ITEMS = 100
UNROLLED_NESTED_ITEMS = 24
UNROLLED_NUMBERS = 6
UNROLLED_RANGE = 3
"""Iterations that are unrolled: over a known list, in nested loops that are not over tables, over
numbers and over a `range`."""
FIXED_POINT_ITERATIONS = 3
LISTED_RANGE = 64
"""The length up to which `list(range(n))` holds each number."""
CONTAINER_ITEMS = 500
"""The items of a list or a dictionary that are tracked individually."""
CONTAINER_DEPTH = 3
"""How deep tables are looked for in nested containers."""
UNION_OPTIONS = 64
UNION_STRINGS = 8
"""The strings that are each followed by itself. More are one name out of a known set."""
JOIN_DEPTH = 4
"""How deep two nested containers are joined item by item."""
STRING_LENGTH = 1_000
LARGEST_NUMBER = 1e15
SYMBOLIC_TERMS = 8
"""The terms of a symbolic integer."""
ROW_ALTERNATIVES = 22
"""The sets of rows that one table may hold, besides one for each path that is joined. Joins of
joins would otherwise multiply them."""
ROW_SET_TERMS = 64
"""The terms of a union of row sets."""
NAMED_COLUMNS = 2_000
COLUMN_RANGE = 100
"""The width up to which a range of column positions is followed column by column."""
ARRAY_SECTIONS = 10
"""The parts of `np.array_split` that are tracked individually."""
COMPARED_TABLES = 12
"""The operands of one `concat` that are compared to find repeated rows."""
QUERY_LENGTH = 300
"""The text of `DataFrame.query` or `eval`."""

# Fixes. Past these, a finding gets no fix.

FIX_STATEMENTS = 5_000
FIX_ROUNDS = 8
"""The edits for one step. Each further split of its rows takes two."""
