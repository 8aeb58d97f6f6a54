"""The ways to load rows and to hold some of them out."""

from .script import Part


def load(script, layout):
    """Read the data, and return the call that cuts it if it is two files joined."""
    if layout == "one file":
        script.parts = [Part(script.name("df", "data", "houses"))]
        script.write(f"{script.train.x} = pd.read_csv('data.csv')")
        return None
    labelled = script.chance(0.6)
    train, test = script.name("train", "df_train"), script.name("test", "df_test")
    script.write(f"{train} = pd.read_csv('train.csv')")
    script.write(f"{test} = pd.read_csv('{'test' if labelled else 'unlabelled'}.csv')")
    parts = [Part(train), Part(test, labelled=labelled)]
    if layout == "two files":
        script.parts = parts
        return None
    whole = script.name("full", "all_data", "combined")
    script.parts = [Part(whole, labelled=labelled)]
    join = f"{whole} = pd.concat([{train}, {test}], ignore_index=True)"
    if script.chance(0.3):
        script.write(f"{train}['is_train'] = 1", f"{test}['is_train'] = 0", join)
        sides = [f"[{whole}['is_train'] == {flag}].drop(columns='is_train')" for flag in (1, 0)]
    else:
        length = script.rng.choice([f"len({train})", f"{train}.shape[0]"])
        script.write(f"n_train = {length}", join)
        rows = script.rng.choice(["", ".iloc"])
        sides = [f"{rows}[:n_train].copy()", f"{rows}[n_train:].copy()"]

    def cut():
        for part, side in zip(parts, sides, strict=True):
            script.write(f"{part.x} = {whole}{side}")
        script.unsplit, script.parts = script.train, parts

    return cut


def hold_out(script, frame):
    """Split the training rows. `frame` still has their `day` column, if anything does."""
    whole = script.train
    held = "val" if len(script.parts) > 1 else "test"
    kept, held = _sides(script, "fit" if held == "val" else "train", held)
    ways = [_library] * 4 + [_slices, _random_mask, _permutation, _splitter]
    if script.is_frame:
        ways.append(_sample_and_drop)
    if frame:
        ways.append(lambda *arguments: _date_cut(*arguments, frame))
    script.rng.choice(ways)(script, whole, kept, held)
    script.unsplit = whole
    script.parts = [kept, held, *script.parts[1:]]


def open_fold_loop(script):
    whole = script.train
    kept, held = _sides(script, "train", "val")
    folds = script.name("folds", "kf", "cv")
    script.write(f"{folds} = {splitter(script)}")
    header = script.rng.choice(
        [
            f"for train_index, val_index in {folds}.split({whole.x}):",
            f"for fold, (train_index, val_index) in enumerate({folds}.split({whole.x})):",
        ]
    )
    script.under_from_now_on(header)
    _take(script, whole, {"train_index": kept, "val_index": held})
    script.unsplit, script.parts = whole, [kept, held]


def splitter(script):
    return script.rng.choice(
        [
            "KFold(n_splits=3)",
            "KFold(n_splits=3, shuffle=True, random_state=1)",
            "ShuffleSplit(n_splits=2, test_size=0.3, random_state=1)",
            "TimeSeriesSplit(n_splits=2)",
        ]
    )


def _sides(script, *roles):
    # Names must not matter, so some say nothing.
    if script.chance(0.15):
        roles = "a", "b"
    if script.train.y:
        return [Part(script.name(f"X_{role}"), script.name(f"y_{role}")) for role in roles]
    return [Part(script.name(f"{role}_df", f"{role}_set")) for role in roles]


def _take(script, whole, selections, by_position=True):
    rows = ".iloc" if by_position else script.rng.choice(["", ".loc"])
    for selection, part in selections.items():
        taken = f"{rows}[{selection}].copy()" if script.is_frame else f"[{selection}]"
        script.write(f"{part.x} = {whole.x}{taken}")
        if whole.y:
            script.write(f"{part.y} = {whole.y}{rows}[{selection}]")


def _library(script, whole, kept, held):
    options = script.rng.choice(
        ["test_size=0.25, random_state=42", "test_size=0.3", "train_size=0.7, shuffle=False"]
    )
    targets, arrays = f"{kept.x}, {held.x}", whole.x
    if whole.y:
        targets, arrays = f"{targets}, {kept.y}, {held.y}", f"{arrays}, {whole.y}"
    call = f"train_test_split({arrays}, {options})"
    if script.chance(0.2):
        function, parameters = script.name("split_data"), "features, target" if whole.y else "rows"
        script.define(
            f"def {function}({parameters}):", f"return train_test_split({parameters}, {options})"
        )
        call = f"{function}({arrays})"
    script.write(f"{targets} = {call}")


def _slices(script, whole, kept, held):
    cut = script.name("cut", "n_fit")
    place = script.rng.choice([f"int(len({whole.x}) * 0.7)", f"{whole.x}.shape[0] * 3 // 4", "-30"])
    script.write(f"{cut} = {place}")
    _take(script, whole, {f":{cut}": kept, f"{cut}:": held})


def _random_mask(script, whole, kept, held):
    mask = script.name("mask", "in_train")
    script.write(f"{mask} = np.random.rand(len({whole.x})) < 0.7")
    _take(script, whole, {mask: kept, f"~{mask}": held}, by_position=False)


def _permutation(script, whole, kept, held):
    order, cut = script.name("order", "indices"), script.name("cut")
    if script.chance(0.5):
        script.write(f"{order} = np.random.permutation(len({whole.x}))")
    else:
        script.write(f"{order} = np.arange(len({whole.x}))", f"np.random.shuffle({order})")
    script.write(f"{cut} = int(0.7 * len({order}))")
    _take(script, whole, {f"{order}[:{cut}]": kept, f"{order}[{cut}:]": held})


def _splitter(script, whole, kept, held):
    first, second = script.name("fit_rows"), script.name("held_rows")
    cuts = f"ShuffleSplit(n_splits=1, test_size=0.3, random_state=0).split({whole.x})"
    script.write(f"{first}, {second} = next({cuts})")
    _take(script, whole, {first: kept, second: held})


def _sample_and_drop(script, whole, kept, held):
    drawn, rest, share = script.rng.choice([(kept, held, 0.7), (held, kept, 0.3)])
    script.write(f"{drawn.x} = {whole.x}.sample(frac={share}, random_state=0)")
    script.write(f"{rest.x} = {whole.x}.drop({drawn.x}.index)")
    if whole.y:
        script.write(*(f"{part.y} = {whole.y}.loc[{part.x}.index]" for part in (kept, held)))


def _date_cut(script, whole, kept, held, frame):
    cutoff, day = script.name("cutoff"), f"{frame}['day']"
    script.write(f"{cutoff} = {day}.quantile(0.7)")
    _take(script, whole, {f"{day} < {cutoff}": kept, f"{day} >= {cutoff}": held}, by_position=False)
