import pytest

from devlibs import Multilib
from support import Project

LIBRARY = {
    "math.c": """
        extern const __attribute__((address_space(4))) _Bool __oclc_finite_only_opt,
            __oclc_unsafe_math_opt, __oclc_daz_opt, __oclc_correctly_rounded_sqrt32;
        extern const __attribute__((address_space(4))) int __oclc_ABI_version;
        int options(void) {
          return __oclc_ABI_version * 100 + __oclc_finite_only_opt * 1000 +
                 __oclc_unsafe_math_opt * 100 + __oclc_daz_opt * 10 + __oclc_correctly_rounded_sqrt32;
        }
        void careful(int *p), hasty(int *p);
        void choose(int *p) { __oclc_unsafe_math_opt ? hasty(p) : careful(p); }
    """,
    "careful.c": "void careful(int *p) { *p = 1111; }",
    "hasty.c": "void hasty(int *p) { *p = 2222; }",
    "sine.c": "float reduced(float); float sine(float x) { return reduced(x) * 2; }",
    "reduced.c": "float reduced(float x) { return x - 1; }",
    "wave.c": """
        int wave_size(void) { return __builtin_amdgcn_wavefrontsize(); }
        __attribute__((target("gfx10-insts"))) int permute(int x) {
          return __builtin_amdgcn_permlanex16(x, x, 0, 0, 0, 0);
        }
    """,
    "state.c": """
        static int count;
        int next(void) { return ++count; }
        int current(void) { return count; }
    """,
    "later.c": "int current(void); int later(void) { return current(); }",
    "wrapper.c": """
        void *dl_local_alloc(unsigned long, unsigned long);
        __attribute__((always_inline)) void *words(int n) { return dl_local_alloc(4 * n, 4); }
    """,
}


@pytest.fixture(scope="session")
def small_dist(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("link"))
    project.matrix('gfx90a: 64, "gfx942:xnack+": 64, gfx1030: 64, gfx1100: all, gfx11-generic: all')
    project.library(LIBRARY).build()
    return project.dist


@pytest.fixture(
    scope="session", params=["llvmlite", pytest.param("system", marks=pytest.mark.real_tools)]
)
def libs(small_dist, request):
    return Multilib(small_dist, system_llvm=request.param == "system")
