"""Usage: describe.py LIBRARY

Prints the reference of every element in a GStreamer plugin, as Markdown.
"""

import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst  # noqa: E402

INTRODUCTION = """\
# Element reference

<!-- scripts/reference writes this page from the built plugin. To change it, change the elements. -->

What `gst-inspect-1.0` says of each element. [Elements](elements.md) explains how they are used.

A property that is set *before start* is read on the way from READY to PAUSED. What comes unchanged from GStreamer's
base classes, such as a payloader's `mtu`, is left out.
"""

TYPE_NAMES = {"gchararray": "string", "gboolean": "boolean", "gdouble": "number", "gfloat": "number"}
WRITABLE = GObject.ParamFlags.WRITABLE
NO_LIMIT = 2**31 - 1  # and above
ANY_SIZE = rf", \w+=\(\w+\)\[ (1|0/1), {NO_LIMIT}(/1)? \]"  # a width, height or rate that is left open


def prose(text: str) -> str:
    return re.sub(r"([\\`*<>\[\]]|(?<!\w)_)", r"\\\1", text)


def table(headings: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    """Yields nothing if there are no rows."""
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    if lines:
        yield "\n".join(["| " + " | ".join(headings) + " |", "|---" * len(headings) + "|", *lines])


def type_name(gtype: GObject.GType) -> str:
    return "integer" if re.fullmatch(r"gu?int(64)?", gtype.name) else TYPE_NAMES.get(gtype.name, f"`{gtype.name}`")


def choices(spec: GObject.ParamSpec) -> list[Any]:
    if not spec.value_type.is_a(GObject.TYPE_ENUM):
        return []
    return list(spec.enum_class.__enum_values__.values())


def number(value: float) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def values(spec: GObject.ParamSpec) -> str:
    if choices(spec):
        return ", ".join(f"`{choice.value_nick}`" for choice in choices(spec))
    name = type_name(spec.value_type)
    if name not in ("integer", "number"):
        return name
    return f"{name}, from {number(spec.minimum)}" + (f" to {number(spec.maximum)}" if spec.maximum < NO_LIMIT else "")


def default(spec: GObject.ParamSpec, fresh: Gst.Element | None) -> str:
    """A new element has the last word, since it may set a property of its base class."""
    match value := fresh.get_property(spec.name) if fresh and spec.flags & WRITABLE else spec.default_value:
        case None | "":
            return ""
        case _ if choices(spec):
            return f"`{spec.enum_class(value).value_nick}`"
        case bool():
            return f"`{str(value).lower()}`"
        case int() | float():
            return number(value)
    return f"`{value}`"


def when(spec: GObject.ParamSpec) -> str:
    if not spec.flags & WRITABLE:
        return "read-only"
    return "before start" if spec.flags & Gst.PARAM_MUTABLE_READY else "any time"


def meaning(spec: GObject.ParamSpec) -> str:
    return "<br>".join([prose(spec.blurb), *(f"`{c.value_nick}`: {prose(c.value_name)}" for c in choices(spec))])


def properties(heading: str, gtype: GObject.GType, fresh: Gst.Element | None = None) -> Iterator[str]:
    """Leaves out those of GStreamer's base classes, unless the element gives one another default."""
    specs = [s for s in GObject.list_properties(gtype) if s.owner_type == gtype or overridden(s, fresh)]
    specs.sort(key=lambda s: s.name)
    rows = ([f"`{s.name}`", values(s), default(s, fresh), when(s), meaning(s)] for s in specs)
    yield from table([heading, "Values", "Default", "Set", "Meaning"], rows)


def overridden(spec: GObject.ParamSpec, fresh: Gst.Element | None) -> bool:
    return spec.owner_type != Gst.Object.__gtype__ and default(spec, fresh) != default(spec, None)


def signals(gtype: GObject.GType) -> Iterator[list[str]]:
    for name in sorted(GObject.signal_list_names(gtype)):
        signal = GObject.signal_query(name, gtype)
        kind = "action" if signal.signal_flags & GObject.SignalFlags.ACTION else "notification"
        result = "" if signal.return_type == GObject.TYPE_NONE else type_name(signal.return_type)
        yield [f"`{name}`", kind, ", ".join(map(type_name, signal.param_types)), result]


def caps(templates: list[Gst.PadTemplate]) -> str:
    """Gives each set of caps once, under the names of the pads that have it."""
    pads: dict[str, list[str]] = {}
    for template in templates:
        text = re.sub(ANY_SIZE, "", template.get_caps().to_string())
        pad = f"{template.name_template} ({template.direction.value_nick}, {template.presence.value_nick})"
        pads.setdefault(text, []).append(pad)
    wrapper = textwrap.TextWrapper(116, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
    lines = []
    for text, names in pads.items():
        lines.append(", ".join(names) + ":")
        for structure in text.split("; "):
            lines += wrapper.wrap(structure)
    return "\n".join(["```", *lines, "```"])


def describe(factory: Gst.ElementFactory) -> Iterator[str]:
    element = factory.create(None)
    templates = element.get_pad_template_list()
    yield f"## {factory.get_name()}"
    yield f"{prose(factory.get_metadata('description'))}. Its class is `{factory.get_metadata('klass')}`."
    yield caps(templates)
    yield from properties("Property", factory.get_element_type(), element)
    for template in templates:
        if template.props.gtype not in (GObject.TYPE_NONE, Gst.Pad.__gtype__):
            yield from properties(f"Property of `{template.name_template}`", template.props.gtype)
    yield from table(["Signal", "Kind", "Arguments", "Returns"], signals(factory.get_element_type()))


def main(library: str) -> None:
    os.environ["GST_REGISTRY_DISABLE"] = "yes"  # so that no installed copy of the plugin has a say
    Gst.init(None)
    plugin = Gst.Plugin.load_file(library)
    features = Gst.Registry.get().get_feature_list_by_plugin(plugin.get_name())
    factories = sorted((f for f in features if isinstance(f, Gst.ElementFactory)), key=lambda f: f.get_name())
    print(INTRODUCTION)
    print(*(part for f in factories for part in describe(f)), sep="\n\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
