"""Short programs that would never end, or would fill the memory, if followed to the letter."""

USE = """
print(a, f"{a}", str(a), len(a), a == a, a in a, a + a, sorted(a), [*a], {a: 1}, sum(a))
b = a if input() else [a]
for item in a: b = item
X[a], pd.concat(a), np.array(a), pd.DataFrame(a), X.drop(columns=a), X.fillna(a), unknown(a)
"""
FIT = "\na.fit(X, y).predict(X), a.transform(X), cross_val_score(a, X, y), a.get_params(), a[-1]"


def doubled(first, step):
    """In straight lines, and in loops that are short enough to unroll."""
    loops = f"for i in range(8):\n for j in range(8):\n  a = {step}"
    return f"a = {first}\n" + f"a = {step}\n" * 64 + f"kept = a\na = {first}\n{loops}\na = kept"


def call_tree(body, depth=40):
    steps = (f"def f{n}(x, k=0):\n {body.replace('NEXT', f'f{n + 1}')}\n" for n in range(depth))
    return "".join(steps) + f"def f{depth}(x, k=0): return x\na = f0(X)"


def diamonds(depth=40):
    layer = "class L{1}(C{0}): pass\nclass R{1}(C{0}): pass\nclass C{1}(L{1}, R{1}): pass\n"
    layers = "".join(layer.format(n, n + 1) for n in range(depth))
    return f"class C0: pass\n{layers}a = C{depth}()\na.missing()"


VALUES = {
    "list_in_itself": "a = [X]\na.append(a)",
    "list_twice_in_itself": "a = [X]\na.append(a)\na.append(a)\na.extend(a)",
    "dict_in_itself": "a = {'x': X}\na['a'] = a['b'] = a\na.update(a)",
    "lists_in_each_other": "a, b = [X], {}\nb['a'] = (a, b)\na += [b]",
    "object_in_itself": "class A: pass\na = A()\na.x, a.a, a.b = X, a, [a]",
    "class_from_itself": "class A: pass\nfor _ in df:\n class A(A): me = A\nA.me = A\na = A().me",
    "class_diamonds": diamonds(),
    "endless_hooks": "class A:\n def __getattr__(s, n): return s.other\n"
    " def __getitem__(s, k): return s[k]\n def __iter__(s): return iter(s)\n"
    " def __len__(s): return len(s)\n def __call__(s): return s()\na = A().x()\na = A()",
    "callable_is_itself": "class A: pass\na = A()\nA.__call__ = a\na()",
    "partial_of_itself": "from functools import partial\na = print\n"
    "while df: a = partial(a, a)\na()",
    "long_text": "a = 'a' * 10**9",
    "long_bytes": "a = b'a' * 10**10",
    "long_list": "a = [X] * 10**9",
    "long_range": "a = range(10**12)\nlist(a), a[5:], [i for i in a], list(zip(a, a))",
    "longer_range": "a = range(-10**17 * 99, 10**17 * 99)",
    "long_array": "a = np.arange(10**12)\nnp.zeros((10**9, 10**9)), np.array_split(X, 10**9)",
    "far_position": "a = X.iloc[:, :10**12]\nX.values[:, 10**12], X.shift(10**12)",
    "power": "a = 2**10**9",
    "tower": "a = 9**9**9**9\npow(9, 10**10), round(5, -10**9)",
    "shift": "a = 1 << 10**11",
    "long_literal": "a = 0x" + "f" * 5000,
    "wide_field": "a = f'{1:9999999999}'",
    "wide_format": "a = '{:9999999999}'.format(1)",
    "wide_percent": "a = '%9999999999d' % 1",
    "wide_padding": "a = 'a'.zfill(10**10), 'a'.ljust(10**10), 'a'.center(10**10)",
    "product": "import itertools\na = list(itertools.product(range(9), repeat=30))",
    "product_of_many": "import itertools\na = list(itertools.product(*[range(9)] * 20))",
    "permutations": "import itertools\na = list(itertools.permutations(range(20)))",
    "comprehension": "a = [X " + "for i in range(8) " * 12 + "]",
    "nested_loops": "".join(f"{' ' * n}for a in range(8):\n" for n in range(12))
    + " " * 12
    + "X += a",
    "nested_whiles": "".join(f"{' ' * n}while df:\n" for n in range(18))
    + " " * 18
    + "a = X = X + 1",
    "doubled_text": doubled("'ab'", "a + a"),
    "doubled_field": doubled("'ab'", "f'{a}{a}'"),
    "doubled_replace": doubled("'aa'", "a.replace('a', a)"),
    "doubled_join": doubled("'ab'", "a.join([a, a])"),
    "doubled_number": doubled("3", "a * a"),
    "doubled_list": doubled("[X]", "a + a"),
    "doubled_spread": doubled("[X]", "[*a, *a]"),
    "doubled_nesting": doubled("[X]", "[a, a]"),
    "doubled_tuple": doubled("(1,)", "(a, a)"),
    "doubled_dict": doubled("X", "{'l': a, 'r': a}"),
    "doubled_rows": doubled("X", "pd.concat([a, a])"),
    "doubled_columns": doubled("X[['u', 'v']]", "pd.concat([a, a], axis=1)"),
    "doubled_sides": doubled("X", "pd.concat(train_test_split(a))"),
    "doubled_filters": doubled("X", "pd.concat([a[a.u > 0], a.sample(9)])"),
    "doubled_merge": doubled("X", "a.merge(a, on='id')"),
    "optional_merges": "a = X.copy()\na[input()] = X.u\n"
    + "if input(): a = a.merge(df, on='id')\n" * 64,
    "doubled_unnamed_columns": doubled("X[[input(), 'v']]", "pd.concat([a, a], axis=1)"),
    "doubled_branches": doubled("X", "a.dropna() if input() else a.sample(9)"),
    "doubled_size": doubled("len(X)", "a + a // 2") + "\nX[:a], X[a:]",
    "doubled_mask": doubled("X.u > 0", "a & ~a | a") + "\nX[a], X[~a]",
    "calls_nested": call_tree("return NEXT(NEXT(x))"),
    "calls_with_new_rows": call_tree("return NEXT(x[x.u > 0]), NEXT(x.sample(9))", depth=25),
    "calls_with_new_text": call_tree("return NEXT(x, f'{k}l') + NEXT(x, f'{k}r')", depth=25),
    "calls_with_closures": call_tree("return NEXT(lambda: x()) + NEXT(lambda: x())", depth=25),
    "fibonacci": "def f(n): return n if n < 2 else f(n - 1) + f(n - 2)\na = f(90)",
    "mutual_recursion": "".join(f"def f{n}(x): return [f(x) for f in fs]\n" for n in range(8))
    + "fs = [f0, f1, f2, f3, f4, f5, f6, f7]\na = f0(X)",
    "endless_generator": "def f():\n while True: yield from f()\na = f()",
}
ESTIMATORS = {
    "pipeline_in_itself": "a = Pipeline([('r', Ridge())])\na.steps.insert(0, ('a', a))",
    "steps_hold_pipeline": "steps = []\na = Pipeline(steps)\nsteps += [('a', a), ('b', a)]",
    "pipeline_set_to_itself": "a = Pipeline([('r', Ridge())])\na.set_params(r=a)",
    "search_of_itself": "a = GridSearchCV(Ridge(), {})\na.estimator = a\na.set_params(estimator=a)",
    "columns_of_itself": "parts = []\na = ColumnTransformer(parts)\nparts.append(('a', a, ['u']))",
    "own_step_in_itself": "class A:\n def fit(s, X, y): return a.fit(X, y)\n"
    " def transform(s, X): return a.transform(X)\na = make_pipeline(A(), A())",
    "doubled_pipeline": doubled("make_pipeline(Ridge())", "make_pipeline(a, a)"),
}
BLOW_UPS = {name: code + USE for name, code in VALUES.items()} | {
    name: code + FIT + USE for name, code in ESTIMATORS.items()
}
