#pragma once

namespace gabbro {

/// Whether a routine uses a matrix as it is, transposed, or transposed and conjugated.
enum class Op { NoTrans, Trans, ConjTrans };

/// The triangle of a matrix that a routine reads or writes.
enum class Uplo { Lower, Upper };

/// The side from which a matrix multiplies.
enum class Side { Left, Right };

/// Whether a triangular matrix's diagonal is stored or taken as ones.
enum class Diag { NonUnit, Unit };

/// Whether a routine finds eigenvalues alone, or their vectors too.
enum class Job { Values, Vectors };

}  // namespace gabbro
