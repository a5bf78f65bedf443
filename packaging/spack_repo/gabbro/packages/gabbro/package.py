# UNTESTED: this recipe, for Spack 1.0 or later, has never been run by Spack.
from pathlib import Path

from spack.package import conflicts, depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Gabbro(CMakePackage):
    """Factorizations and BLAS on Kokkos Views.

    Backends and architectures are those of the Kokkos it is built on, as in
    `gabbro ^kokkos +cuda +wrapper cuda_arch=90`.
    """

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("shared", default=True, description="Build shared libraries")
    variant("amd", default=True, description="Order sparse matrices with SuiteSparse's AMD")
    variant("blas", default=False, description="Call a host BLAS for large products")
    variant("kernels", default=False, description="Work with Kokkos Kernels")
    variant("petsc", default=False, description="Build the PETSc preconditioner")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    # Gabbro's sources are C++ to CMake, never its CUDA or HIP language.
    depends_on("kokkos@4.5:5.2 ~cmake_lang")
    depends_on("kokkos +shared", when="+shared")
    depends_on("cuda@12:", when="^kokkos +cuda")
    depends_on("hip", when="^kokkos +rocm")
    depends_on("suite-sparse", when="+amd")
    depends_on("blas", when="+blas")
    depends_on("kokkos-kernels", when="+kernels")
    depends_on("petsc@3.18: +mpi", when="+petsc")
    depends_on("mpi", when="+petsc")
    depends_on("pkgconfig", type="build", when="+petsc")

    # Gabbro calls the BLAS by its plain names, with 32-bit integers.
    for provider in (
        "acfl",
        "amdblis",
        "armpl-gcc",
        "blis",
        "essl",
        "intel-oneapi-mkl",
        "nvpl-blas",
        "openblas",
    ):
        conflicts(
            f"^[virtuals=blas] {provider} +ilp64",
            when="+blas",
            msg="Gabbro needs a BLAS with 32-bit integers",
        )
    requires("^openblas symbol_suffix=none", when="+blas ^[virtuals=blas] openblas")

    @property
    def kokkos_compiler(self) -> str:
        """The compiler that built Kokkos. Its `kokkos_cxx` knows of nvcc, but not of hipcc."""
        kokkos = self.spec["kokkos"]
        compiles_hip = kokkos.satisfies("%cxx=clang") or kokkos.satisfies("%cxx=rocmcc")
        if kokkos.satisfies("+rocm") and not compiles_hip:
            return self.spec["hip"].hipcc
        return self["kokkos"].kokkos_cxx

    def cmake_args(self) -> list[str]:
        args = [
            self.define("CMAKE_CXX_COMPILER", self.kokkos_compiler),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("Gabbro_ENABLE_AMD", "amd"),
            self.define_from_variant("Gabbro_ENABLE_HOST_BLAS", "blas"),
            self.define_from_variant("Gabbro_ENABLE_KOKKOS_KERNELS", "kernels"),
            self.define_from_variant("Gabbro_ENABLE_PETSC", "petsc"),
        ]
        if self.spec.satisfies("+blas"):  # or CMake may prefer a BLAS of the system's
            args.append(self.define("BLAS_LIBRARIES", self.spec["blas"].libs.joined(";")))
        return args
