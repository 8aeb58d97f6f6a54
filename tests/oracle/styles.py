"""The ways in which people write one step down: flat, in a loop, a helper, a class.

Each style applies a step to all of the script's parts. The step learns from `source`, or from
each part's own rows where that is None.
"""

from .script import Part, block


def write_step(script, step, source):
    styles = [_flat, _flat]
    if step.learn and (source is None or source is script.train):
        styles += [_fit_transform] * 4 if step.transformer else [_inline] * 2
    if len(script.parts) == 1 and step.in_place:
        styles.append(_alias)
    if not step.reads_y:
        styles.append(_helper)
        # Rebinding the loop's variable changes nothing, which people do get wrong.
        if len(script.parts) > 1 and (step.in_place or step.optional):
            styles += [_loop, _loop]
        if step.learn:
            styles += [_class, _learner_and_applier]
    style = script.rng.choice(styles)
    if step.optional and script.chance(0.15):
        flag = script.name(f"USE_{step.name.upper()}")
        script.write(f"{flag} = {script.chance(0.6)}")
        with script.under(f"if {flag}:"):
            style(script, step, source)
    else:
        style(script, step, source)


def _variables(script, step):
    if step.transformer:
        return {"a": script.name(step.name)}
    wishes = ("value", "stat", f"{step.name}_by"), ("spread", "limit")
    return {key: script.name(*wishes[index]) for index, key in enumerate("ab"[: len(step.learn)])}


def _learning(step, source, variables):
    pairs = zip(variables.values(), step.learn, strict=True)
    return [f"{name} = {source.fill(expression)}" for name, expression in pairs]


def _flat(script, step, source):
    variables = _variables(script, step)
    if source and step.transformer and script.chance(0.5):
        name = variables["a"]
        script.write(
            f"{name} = {step.transformer}", source.fill(f"{name}.fit({step.fit_arguments})")
        )
    elif source:
        script.write(*_learning(step, source, variables))
    for part in script.parts:
        if not source:
            script.write(*_learning(step, part, variables))
        script.write(part.fill(step.apply, **variables))


def _inline(script, step, source):
    # Training rows go last, or the others would learn from rows that have been changed.
    for part in reversed(script.parts):
        learned = [(source or part).fill(expression) for expression in step.learn]
        learned = [f"({each})" if " + " in each or " / " in each else each for each in learned]
        script.write(part.fill(step.apply, **dict(zip("ab", learned, strict=False))))


def _fit_transform(script, step, source):
    name = step.transformer
    if (source and len(script.parts) > 1) or script.chance(0.6):
        name = script.name(step.name)
        script.write(f"{name} = {step.transformer}")
    fitting = step.apply.partition(" = ")[0] + f" = $a.fit_transform({step.fit_arguments})"
    for part in script.parts:
        script.write(part.fill(fitting if source in (None, part) else step.apply, a=name))


def _alias(script, step, source):
    alias = Part(script.name("work", "view", "current"), script.train.y)
    # A change to a copy is lost.
    copy = ".copy()" if step.optional and script.chance(0.3) else ""
    script.write(f"{alias.x} = {script.train.x}{copy}")
    variables = _variables(script, step)
    script.write(*_learning(step, alias, variables), alias.fill(step.apply, **variables))


def _loop(script, step, source):
    variables = _variables(script, step)
    if source:
        script.write(*_learning(step, source, variables))
    names = ", ".join(part.x for part in script.parts)
    collection = script.rng.choice([f"({names})", f"[{names}]"])
    if script.chance(0.3):
        combined = script.name("combine", "datasets")
        script.write(f"{combined} = {collection}")
        collection = combined
    each = Part(script.name("part", "dataset"))
    with script.under(f"for {each.x} in {collection}:"):
        if not source:
            script.write(*_learning(step, each, variables))
        script.write(each.fill(step.apply, **variables))


def _helper(script, step, source):
    function, variables = script.name(f"apply_{step.name}"), _variables(script, step)
    frame = Part("frame")
    borrows = bool(step.learn) and source is not None and len(script.parts) > 1
    parameters = "frame, reference" if borrows else "frame"
    body = _learning(step, Part("reference") if borrows else frame, variables)
    body.append(frame.fill(step.apply, **variables))
    more = f", {source.x}" if borrows else ""
    if step.in_place and script.chance(0.4):
        script.define(f"def {function}({parameters}):", *body)
        script.write(*(f"{function}({part.x}{more})" for part in reversed(script.parts)))
        return
    script.define(f"def {function}({parameters}):", "frame = frame.copy()", *body, "return frame")
    names = ", ".join(part.x for part in script.parts)
    if len(script.parts) > 1 and script.chance(0.4):
        script.write(f"{names} = [{function}(each{more}) for each in ({names})]")
        return
    piped = script.is_frame and script.chance(0.3)
    call = f"$d = $d.pipe({function}{more})" if piped else f"$d = {function}($d{more})"
    script.write(*(part.fill(call) for part in reversed(script.parts)))


def _learner_and_applier(script, step, source):
    learner, applier = script.name(f"learn_{step.name}"), script.name(f"apply_{step.name}")
    frame, learned = Part("frame"), script.name("params", "state")
    keys = dict(zip("ab", ("first", "second")[: len(step.learn)], strict=False))
    pairs = zip(keys.values(), step.learn, strict=True)
    entries = ", ".join(f"{key!r}: {frame.fill(expression)}" for key, expression in pairs)
    script.define(f"def {learner}(frame):", f"return {{{entries}}}")
    applied = frame.fill(step.apply, **{slot: f"learned[{key!r}]" for slot, key in keys.items()})
    script.define(
        f"def {applier}(frame, learned):", "frame = frame.copy()", applied, "return frame"
    )
    if source:
        script.write(f"{learned} = {learner}({source.x})")
    for part in script.parts:
        given = learned if source else f"{learner}({part.x})"
        script.write(f"{part.x} = {applier}({part.x}, {given})")


def define_class(script, step, inherits):
    name, frame = script.name(step.name.title().replace("_", "") + "Step"), Part("frame")
    variables = {key: f"self.{variable}_" for key, variable in _variables(script, step).items()}
    applied = frame.fill(step.apply, **variables)
    methods = [
        block("def fit(self, frame, y=None):", *_learning(step, frame, variables), "return self"),
        block("def transform(self, frame):", "frame = frame.copy()", applied, "return frame"),
    ]
    if not inherits:
        both = "return self.fit(frame).transform(frame)"
        methods.append(block("def fit_transform(self, frame):", both))
    bases = "(BaseEstimator, TransformerMixin)" if inherits else ""
    script.define(f"class {name}{bases}:", "\n\n".join(methods))
    return name


def _class(script, step, source):
    instance = script.name(step.name + "_step")
    script.write(f"{instance} = {define_class(script, step, script.chance(0.5))}()")
    if source and source is not script.train:
        script.write(f"{instance}.fit({source.x})")
    for part in script.parts:
        method = "fit_transform" if source is None or source is part else "transform"
        script.write(f"{part.x} = {instance}.{method}({part.x})")
