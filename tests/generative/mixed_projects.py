"""Random projects whose libraries mix languages, target macros, controls and kinds of symbol.

Every function takes an unsigned number and folds each thing that it sees into its result, so that
any difference in what it calls, reads or was compiled with shows in the value.
"""

import json
import random
from dataclasses import dataclass, field

TARGETS = [("gfx90a", 64), ("gfx942", 64), ("gfx1030", 32), ("gfx1100", 32), ("gfx1100", 64)]
ISA_VERSIONS = {"gfx90a": 9010, "gfx942": 9402, "gfx1030": 10300, "gfx1100": 11000}
CONTROLS = ["tile", "lib$gen", "a.b"]
SPELLINGS = ["{}"] * 4 + ["{}$x", "{}.1", "é{}", "0{}", "{} $g(#0"]
PRAGMAS = ["", "#pragma pack(1)", "#pragma clang fp eval_method(double)", "#pragma pack(push, 2)"]
CONDITIONS = [
    "defined(__GFX11__)",
    "defined(__gfx942__)",
    "defined(__HIP_NO_IMAGE_SUPPORT)",
    "defined(__amdgcn_feature_xnack__) || defined(__GFX10__)",
    "__has_builtin(__builtin_amdgcn_permlanex16)",
    "__has_builtin(__builtin_amdgcn_ballot_w32)",
    "__AMDGCN_CUMODE__",
]
COMMON_HEADER = """\
#ifdef __HIP__
#define DEVICE __attribute__((device))
#else
#define DEVICE
#endif
#ifdef __OPENCL_C_VERSION__
#define GLOBAL __global
#define CONSTANT extern __constant
#elif defined(__HIP__)
#define GLOBAL DEVICE
#define CONSTANT extern const __attribute__((constant))
#else
#define GLOBAL
#define CONSTANT extern const __attribute__((address_space(4)))
#endif
#ifdef __cplusplus
inline DEVICE unsigned tally() { static unsigned count; return ++count; }
#endif
enum { FIRST_COUNT = __COUNTER__ };
"""
BY_GENERATION = "#ifdef __GFX9__\n#define {0} 9\n#else\n#define {0} 10\n#endif\n"


def control_value(name, cpu, wave):
    return len(name) + (100 if cpu.startswith("gfx9") else wave)


@dataclass(eq=False)
class Library:
    name: str
    needs: list  # directly or not
    has_private: bool
    sources: list = field(default_factory=list)
    externals: set = field(default_factory=set)


@dataclass(eq=False)
class Source:
    library: Library
    path: str
    lines: list = field(default_factory=list)
    defined: set = field(default_factory=set)
    declared: dict = field(default_factory=dict)
    host_variables: list = field(default_factory=list)

    @property
    def suffix(self):
        return self.path.rpartition(".")[2]


@dataclass(eq=False)
class Symbol:
    identifier: str
    name: str
    sources: list = field(default_factory=list)  # those that define it
    is_weak: bool = False  # in all of them

    @property
    def label(self):
        return f'__asm__("{self.name}")'

    @property
    def in_ir(self):
        return f'@"{self.name}"'


class MixedProject:
    """`files` is the project, and `functions` what a kernel may call."""

    def __init__(self, seed, with_exports=True):
        self.random = pick = random.Random(seed)
        self.targets = pick.sample(TARGETS, 3)
        self.level = pick.choice([0, 2, 2])
        self.libraries, self.functions, self.variables, self.files = [], [], [], {}
        for name in pick.sample("abc", pick.randint(1, 3)):
            direct = [other for other in self.libraries if pick.random() < 0.6]
            needs = list(dict.fromkeys(n for other in direct for n in (other, *other.needs)))
            library = Library(name, needs, pick.random() < 0.3 and with_exports)
            suffixes = pick.choices(["c", "c", "c", "cpp", "cl", "hip", "ll"], k=pick.randint(1, 4))
            library.sources = [
                Source(library, f"src/s{n}.{s}") for n, s in enumerate(["c", *suffixes])
            ]
            self.libraries.append(library)
        self.sources = [source for library in self.libraries for source in library.sources]
        for source in self.sources:
            self._open(source)
        for number in range(pick.randint(1, 3)):
            self._add_variable(self._symbol(f"v{number}"))
        for number in range(pick.randint(6, 14)):
            self._add_function(self._symbol(f"f{number}"))
        self._write_files()

    def _symbol(self, identifier):
        return Symbol(identifier, self.random.choice(SPELLINGS).format(identifier))

    def _chance(self, probability):
        return self.random.random() < probability

    def _open(self, source):
        """Statics that share their names with other files' and with a control, and the like."""
        if source.suffix == "ll":
            source.lines += ["%T = type { i32 }", "%T.0 = type { i64, i64 }", "%T.2 = type { i16 }"]
            source.lines += ["@0 = internal addrspace(1) global i32 3"]
            return
        source.lines += [
            f"static GLOBAL unsigned count = {self.random.randrange(9)}, tile = 3;",
            "static DEVICE __attribute__((noinline)) unsigned step(unsigned x) { return count += x; }",
            f"struct S {{ char c; int i[{self.random.randint(1, 4)}]; }};",
        ]
        name = source.library.name
        if source is source.library.sources[0]:
            source.lines += ["unsigned started STARTED;"]
            if source.library.has_private:
                source.lines += [f"unsigned helper(unsigned x) {{ return step(x) + {ord(name)}; }}"]
        elif source.suffix in ("c", "cpp") and self._chance(0.25):
            priority = 200 + len(source.library.sources) - source.library.sources.index(source) // 2
            source.lines += [
                "extern volatile unsigned started STARTED;",
                f"__attribute__((constructor({priority}))) static void start(void)",
                f"{{ started = started * 7 + {self.random.randint(1, 6)}; }}",
            ]
        if source.suffix == "c" and self._chance(0.2):
            source.host_variables.append(
                host := f"host_{name}_{len(source.lines)}_{source.path[5]}"
            )
            source.lines.append(f'__attribute__((visibility("default"))) unsigned {host};')

    def _definers(self, kinds, suffixes):
        """One or more sources for a name, at most one of them strong."""
        able = [source for source in self.sources if source.suffix in suffixes]
        count = min(len(able), self.random.choice([1, 1, 2, 3]))
        first = self.random.choice(["", "", *kinds])
        chosen = [first, *self.random.choices(kinds, k=count - 1)]
        return list(zip(self.random.sample(able, count), chosen, strict=True))

    def _add_variable(self, symbol):
        for source, kind in self._definers(["weak", "common"], ["c"]):
            value = "" if kind == "common" else f" = {self.random.randrange(1, 99)}"
            attribute = f"__attribute__(({kind}))" if kind else ""
            source.lines.append(f"{attribute} unsigned {symbol.identifier} {symbol.label}{value};")
            source.defined.add(symbol)
            symbol.sources.append(source)
        self.variables.append(symbol)

    def _add_function(self, symbol):
        definers = self._definers(["weak"], ["c", "cpp", "cl", "hip", "ll"])
        for source, kind in definers:
            (self._define_in_ir if source.suffix == "ll" else self._define)(source, symbol, kind)
            source.defined.add(symbol)
            symbol.sources.append(source)
        symbol.is_weak = all(kind for _, kind in definers)
        self.functions.append(symbol)
        source = definers[-1][0]
        if source.suffix in ("c", "cpp") and self._chance(0.3):
            alias = self._symbol(f"{symbol.identifier}_alias")
            weak = self.random.choice(["", "weak, "])
            source.lines.append(
                f"unsigned {alias.identifier}(unsigned) {alias.label} "
                f'__attribute__(({weak}alias("{symbol.name}")));'
            )
            source.defined.add(alias)
            alias.sources.append(source)
            self.functions.append(alias)

    def _usable(self, source, symbols):
        """Choose a symbol to use. One from a library that is not needed becomes an external."""
        if not symbols:
            return None
        symbol, library = self.random.choice(symbols), source.library
        if not any(s.library in (library, *library.needs) for s in symbol.sources):
            if self._chance(0.6):
                return None
            library.externals.add(symbol.name)
        return symbol

    def _define(self, source, symbol, kind):
        terms = [self._term(source) for _ in range(self.random.randint(2, 6))]
        # Some functions are long enough to need an archive member of their own.
        filler = "".join(f"x = x * {n} + (x >> {n % 7 + 1}); " for n in range(3, 150))
        header = f"DEVICE unsigned {symbol.identifier}(unsigned x)"
        source.lines += [
            f"{'__attribute__((weak)) ' * bool(kind)}{header} {symbol.label};",
            f"{header} {{ {filler if self._chance(0.15) else ''}x += {self.random.randrange(999)};",
            *(term if term[0] == "#" else f"x = x * 31 + (unsigned)({term});" for term in terms),
            "return x; }",
        ]

    def _term(self, source):
        pick, library = self.random, source.library
        kind = pick.choice(
            ["call"] * 4 + ["variable", "variable", "control", "macro", "header", "own"]
        )
        if kind == "call" and (callee := self._usable(source, self.functions)):
            weak = "__attribute__((weak)) " * (source.suffix == "c" and self._chance(0.3))
            declaration = f"{weak}DEVICE unsigned {callee.identifier}(unsigned) {callee.label};"
            if callee not in source.defined:
                declaration = source.declared.setdefault(callee, declaration)
            call = f"{callee.identifier}(x & 255)"
            return f"{callee.identifier} ? {call} : 1" if "weak" in declaration else call
        if kind == "variable" and (variable := self._usable(source, self.variables)):
            if variable not in source.defined:
                declaration = f"extern GLOBAL unsigned {variable.identifier} {variable.label};"
                source.declared[variable] = declaration
            return f"{variable.identifier} += 3"
        if kind == "control":
            number, name = pick.choice(list(enumerate([*CONTROLS[1:], "__oclc_ISA_version"])))
            source.declared[name] = f'CONSTANT int control{number} __asm__("{name}");'
            test = pick.choice(["", " >= 10000", " == 9402", " < 100", " & 64"])
            return f"control{number}{test}"
        if kind == "macro":
            if self._chance(0.5):
                return f"#if {pick.choice(CONDITIONS)}\nx ^= {pick.randrange(1, 999)};\n#endif"
            return pick.choice(["FROM_IMACROS", "FROM_FLAG[4]", "__builtin_amdgcn_wavefrontsize()"])
        if kind == "header":
            other = pick.choice([library, *library.needs]).name.upper()
            rounded = "((float)(x & 7) + 16777216.0f) - 16777216.0f"
            return pick.choice([f"VALUE_{other}", "sizeof(struct S)", rounded, "__COUNTER__"])
        own = ["step(x & 15)", "++tile"]
        if source.suffix in ("c", "cpp"):
            source.declared["started"] = "extern volatile unsigned started STARTED;"
            own += ["started"] * 2
        own += ["tally()"] * 3 * (source.suffix == "cpp" and not library.has_private)
        return pick.choice(own + ["helper(x & 15)"] * 3 * library.has_private)

    def _define_in_ir(self, source, symbol, kind):
        callee = self._usable(source, self.functions)
        if callee and callee not in source.defined:
            source.declared[callee] = f"declare i32 {callee.in_ir}(i32)"
        first, second = self.random.sample(["%T", "%T.0", "%T.2"], 2)
        control = self.random.choice(CONTROLS)
        source.declared[control] = f'@"{control}" = external addrspace(4) constant i32'
        source.lines.append(f"""define {kind} hidden i32 {symbol.in_ir}(i32 %x) {{
  %T.1 = getelementptr {first}, ptr null, i32 %x
  %end = getelementptr {second}, ptr %T.1, i32 3
  %size = ptrtoint ptr %end to i32
  %count = atomicrmw add ptr addrspace(1) @0, i32 1 monotonic
  %control = load i32, ptr addrspace(4) @"{control}"
  %called = {f"call i32 {callee.in_ir}(i32 %count)" if callee else "add i32 %count, 1"}
  %sum = add i32 %size, %called
  %result = mul i32 %sum, %control
  ret i32 %result
}}""")

    def _text(self, source):
        declared = list(source.declared.values())
        if source.suffix == "ll":
            return "\n".join(['target triple = "amdgcn-amd-amdhsa"', *source.lines, *declared, ""])
        library = source.library
        includes = [f"#include <{each.name}.h>" for each in (library, *library.needs)]
        helper = ['DEVICE unsigned helper(unsigned) __asm__("helper" OWNER);'] * library.has_private
        text = "\n".join([*helper, *declared, *source.lines])
        text = text.replace("unsigned started STARTED", f"unsigned started_{library.name}")
        text = text.replace("\nunsigned started_", "\nvolatile unsigned started_")
        text = f"#define started started_{library.name}\n{text}"
        body = f'extern "C" {{\n{text}\n}}' if source.suffix in ("cpp", "hip") else text
        return "\n".join(['#include "common.h"', *includes, body, ""])

    def flags(self, path):
        """Those of library.yaml, for a compile in the library's folder."""
        flags = ["-imacros", "generation.h"] if self._uses_imacros else ["-DFROM_IMACROS=1"]
        flags += [f"-DFROM_FLAG={self._from_flag}", "-w", *self._debug]
        return flags + ["-cl-std=CL2.0"] * path.endswith(".cl")

    def _write_files(self):
        self._debug = ["-g"] * self._chance(0.25)
        self._uses_imacros = self._chance(0.3)
        self._from_flag = "__amdgcn_processor__" if self._chance(0.2) else '"plain"'
        matrix = {cpu: [w for c, w in self.targets if c == cpu] for cpu, _ in self.targets}
        by_selector = {"gfx9": ("gfx9", 64), "wave32": ("", 32), "default": ("", 64)}
        controls = {n: {s: control_value(n, *t) for s, t in by_selector.items()} for n in CONTROLS}
        project = {
            "format": 1,
            "targets": matrix,
            "controls": controls,
            "pipeline": {"opt": self.level},
        }
        self.files["variants.yaml"] = json.dumps(project, ensure_ascii=False)
        for library in self.libraries:
            name, value = library.name, f"#define VALUE_{library.name.upper()}"
            keys = {
                "sources": ["src/*"],
                "needs": [other.name for other in library.needs],
                "externals": sorted(library.externals),
                "flags": [*self.flags(""), '-DOWNER=""'],
            }
            if any(source.suffix == "cl" for source in library.sources):
                keys["file_flags"] = {"src/*.cl": ["-cl-std=CL2.0"]}
            if library.has_private:
                keys["exports"] = ["[!h]*", *(v for s in library.sources for v in s.host_variables)]
            files = {
                "generation.h": BY_GENERATION.format("FROM_IMACROS"),
                "src/common.h": COMMON_HEADER + self.random.choice(PRAGMAS) + "\n",
                f"include/{name}.h": f'#include "{name}_value.inl"\n',
                f"include/{name}_value.inl": f"{value} 1\n",
                **{source.path: self._text(source) for source in library.sources},
            }
            if self._chance(0.4):
                keys["overrides"] = {"gfx9": "gfx9"}
                files[f"gfx9/{name}_value.inl"] = f"{value} 9\n"
            files["library.yaml"] = json.dumps(keys, ensure_ascii=False)
            self.files |= {f"libs/{name}/{path}": text for path, text in files.items()}
