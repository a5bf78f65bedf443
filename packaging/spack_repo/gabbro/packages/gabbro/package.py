# UNTESTED: this recipe, for Spack 1.0 or later, has never been run by Spack.
from pathlib import Path

from spack.package import depends_on, license, variant, version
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
    variant("blas", default=True, description="Call a host BLAS for large products")
    variant("kernels", default=False, description="Work with Kokkos Kernels")
    variant("petsc", default=False, description="Build the PETSc preconditioner")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("kokkos@4.5:5.2")
    depends_on("kokkos +shared", when="+shared")
    depends_on("cuda@12:", when="^kokkos +cuda")
    depends_on("blas", when="+blas")
    depends_on("kokkos-kernels", when="+kernels")
    depends_on("petsc@3.18: +mpi", when="+petsc")
    depends_on("mpi", when="+petsc")
    depends_on("pkgconfig", type="build", when="+petsc")

    def cmake_args(self) -> list[str]:
        return [
            self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("Gabbro_ENABLE_HOST_BLAS", "blas"),
            self.define_from_variant("Gabbro_ENABLE_KOKKOS_KERNELS", "kernels"),
            self.define_from_variant("Gabbro_ENABLE_PETSC", "petsc"),
        ]
