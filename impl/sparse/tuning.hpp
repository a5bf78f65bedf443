// The thresholds of sparse products, solvers and ParILU.
#pragma once

namespace gabbro::impl::tuning {

// ---- Products and solvers ----

/// A GPU's team takes several rounds of rows if there would otherwise be more teams than this.
inline constexpr int row_teams = 8192;
/// Workers share each row if the mean row would have more entries than this for each.
inline constexpr int lane_entries = 32;
/// The longest rows are cut into segments for other teams: of so many entries at the least, and so
/// many in the whole matrix at the most.
inline constexpr int row_segment = 4096;
inline constexpr int row_segments = 1024;
/// Steps of interpolation in the search for a segment's row, before it bisects.
inline constexpr int row_interpolations = 3;
/// The most iterations of cg or bicgstab that a GPU is given before the host looks at them.
inline constexpr int unwatched_iterations = 16;
/// They keep a copy of their iterate whenever its residual is under this share of the last copy's.
inline constexpr double kept_residual_share = 0.75;
/// That copy stays once the residual has risen so many times above it, or has not beaten it in as
/// many iterations again, and these.
inline constexpr double stray_rise = 100;
inline constexpr int stray_iterations = 16;
/// It also stays once the iterate has grown far since its residual fell below this share.
inline constexpr double settled_residual = 1e-3;
/// The default tolerance in single precision.
inline constexpr double float_tolerance = 1e-5;
/// A method iterates in a weighted norm if some row would weigh so many times as much as another.
inline constexpr double weighted_rows_ratio = 8;
/// Rows whose norms differ by more than this are scaled even if there is no preconditioner.
inline constexpr double far_rows_ratio = 1 << 20;
/// A row may tie unknowns by a penalty if it is so many times as large as a neighbour's.
inline constexpr double tie_ratio = 1 << 12;
inline constexpr double float_tie_ratio = 1 << 6;
/// It may miss by so many machine epsilons of its terms.
inline constexpr double tie_epsilons = 2;
/// bicgstab gives up if its correction grows so many times for no gain, in a stage's iterations.
inline constexpr double drift_growth = 1 << 24;
/// The norms of a matrix-free operator's rows come from so many products. They are so rough that
/// they count only if the greatest is so many times the least, or their harmonic mean. They are
/// then found again, from more products.
inline constexpr int row_probes = 3;
inline constexpr double probed_rows_ratio = 1 << 16;
inline constexpr double probed_mean_ratio = 16;
inline constexpr int uneven_row_probes = 12;
/// What is under this share of a row may be the operator's own noise, as of finite differences.
inline constexpr double probed_noise = 0x1p-10;

// ---- The automatic solver ----

/// One in so many rows is sampled to tell whether A may be definite, within these bounds. Rows over
/// a length are not inspected.
inline constexpr int rows_per_definite_sample = 16;
inline constexpr int least_definite_samples = 64;
inline constexpr int definite_samples = 256;
inline constexpr int inspected_row_length = 512;
/// A is a shifted Laplacian if, of the rows whose sums are under this share of their magnitudes, so
/// many times as many are a shifted Laplacian's as are not.
inline constexpr double shifted_row_sum = 1.0 / 16;
inline constexpr int shifted_majority = 4;
/// A row's sum is never taken for rounding if it is this share of its magnitudes.
inline constexpr double least_grounding = 0x1p-21;
/// Nor are lesser ones, if the mean of their shares is over so many machine epsilons.
inline constexpr double mean_row_sum_epsilons = 1;
/// The error that rounding leaves is estimated if all of a row's couplings are under so many
/// machine epsilons of another's. Under the second number, the Krylov solvers check the ties too.
inline constexpr double rounded_coupling_epsilons = 1e4;
inline constexpr double lost_coupling_epsilons = 16;
/// On a CPU, exact factors cost less than sweeps with up to so many threads. So do exact solves
/// with so many on long rows, and with any while the threads times the entries are at most this
/// work.
inline constexpr int exact_factors_threads = 4;
inline constexpr int exact_solves_threads = 2;
inline constexpr int exact_solves_work = 1 << 17;
/// A stage may take this many iterations, or so many times the root of the rows, as a mesh needs.
/// It is judged once it has had a share of those.
inline constexpr int stage_iterations = 300;
inline constexpr double stage_iterations_per_root = 8;
inline constexpr int stage_grace_share = 6;
/// It ends at once if its residual has risen so many times above its least.
inline constexpr double stage_divergence = 1e8;
/// Threshold fill starts at 3 and 10 times A's entries. More is tried up to so many entries, or
/// else while each stage lowers the residual so many times more than those before. Otherwise
/// complete factors are tried, if they take at most so many updates.
inline constexpr int stage_cheap_entries = 1 << 21;
inline constexpr double stage_gain = 10;
inline constexpr double stage_cheap_updates = 1e10;
/// So many solves seek a null vector, whose product is under so many machine epsilons of its terms.
inline constexpr int null_vector_rounds = 5;
inline constexpr double null_vector_epsilons = 8;
/// While the estimated error of x is over this, the residual is lowered by their ratio times a
/// margin, and at most so many times in one step.
inline constexpr double error_goal = 2e-4;
inline constexpr double float_error_goal = 5e-3;
inline constexpr double refinement_margin = 10;
inline constexpr double most_refinement = 1e6;

// ---- The fill of ILU(k) ----

/// One thread merges a row that has at most so many sources, with so many entries in all.
inline constexpr int fill_light_sources = 60;
inline constexpr int fill_light_work = 4096;
/// On a GPU, the threads that take any other row, and those of them that share a source.
inline constexpr int fill_team_threads = 128;
inline constexpr int fill_source_lanes = 8;
/// The multiply-adds that levels of fill may always take, and those for each entry of A and square
/// of the level. A mesh's fill stays far below that, and a graph's with hubs does not.
inline constexpr double fill_free_updates = 0x1p31;
inline constexpr double fill_updates_per_entry = 2048;
/// With over so many entries, they are refused by an estimate, as even counting would take long.
inline constexpr long long fill_counted_entries = 1 << 26;
/// How much of the machine's memory the factors may take, unless the options say.
inline constexpr int fill_memory_percent = 75;

// ---- Threshold fill, and tiny pivots ----

/// If complete factors do not fit, this drop tolerance is tried. So many finer ones follow, while
/// the budget is over this multiple of the entries.
inline constexpr double threshold_first_tolerance = 0x1p-7;
inline constexpr int threshold_trials = 3;
inline constexpr double threshold_spare_room = 1.3;
/// A GPU has a worker for each so many of its threads, and all workers' dense rows may always have
/// so many entries. Where memory is spare, they get up to so many times the budget besides.
inline constexpr int threshold_gpu_threads = 128;
inline constexpr long long threshold_dense_entries = 1 << 23;
inline constexpr int threshold_dense_share = 16;
/// A scaled pivot under so many machine epsilons gets this size.
inline constexpr float tiny_pivot_epsilons = 64;
inline constexpr double replaced_pivot = 0x1p-7;
/// The first shift that may make factors definite, or with threshold fill this share of the drop
/// tolerance. Each next one is so many times the last.
inline constexpr double least_shift = 0x1p-6;
inline constexpr double least_shift_share = 0.5;
inline constexpr double shift_growth = 4;

// ---- ParILU ----

/// Rows that are stored interleaved, and the most entries that each may have.
inline constexpr int ilu_slice_rows = 32;
inline constexpr int ilu_slice_width = 32;
/// Up to this length of rows, an entry's updates are recorded in two bytes instead of eight.
inline constexpr int ilu_narrow_row = 8;
/// Up to this length, a sweep that only updates diagonals loads two entries at once, and above,
/// three.
inline constexpr int ilu_paired_row = 5;
/// Slots for each entry that an interleaved slice may take. Tighter limits follow for as long as
/// ParIlu would hold more than the given multiple of its CSR matrix.
inline constexpr double ilu_padding = 4;
inline constexpr double ilu_tight_paddings[] = {1.5, 1.125, 0};
inline constexpr int ilu_memory_factor = 4;
/// Bytes of scratch that a sweep of skewed slices takes, for each thread that a GPU could hold.
inline constexpr int ilu_skewed_scratch = 68;
/// Entries in a piece of a dense row, and so the fewest that such a row has.
inline constexpr int ilu_piece = 1024;
/// A CPU's threads each get a dense row, if those have at most so many entries for each slot. They
/// still search a row of U that is so many times as long as the one that it updates.
inline constexpr int ilu_dense_rows_share = 4;
inline constexpr int ilu_searched_ratio = 16;
/// A sweep keeps a packed row in scratch if it has at most so many entries for each of its lanes.
inline constexpr int ilu_staged_entries = 8;
/// Exact work gives a warp to each interleaved row, if any has more entries than this.
inline constexpr int ilu_wide_row = 16;
/// A triangle is a chain if it has at least so many levels, and at most so many rows in each. Long
/// rows gain less from that.
inline constexpr int chain_least_depth = 512;
inline constexpr int chain_rows_per_level = 16;
inline constexpr int chain_long_rows_per_level = 4;
/// A large triangle is first sampled in so many windows, of so many rows.
inline constexpr int chain_windows = 16;
inline constexpr int chain_window_rows = 1 << 14;
/// Mirror images in a Hermitian matrix may differ by so many machine epsilons.
inline constexpr int ilu_asymmetry = 64;
/// Exact work takes one in so many of a GPU's threads: more would only crowd the memory as they
/// wait.
inline constexpr int ilu_waiting_share = 8;
/// A CPU's threads take chunks of so many rows among them, each within these bounds. That keeps
/// them busy if it gains this share of their number, and is left to one unless it gains so much.
inline constexpr int ilu_rows_at_once = 4096;
inline constexpr int ilu_least_chunk = 256;
inline constexpr int ilu_most_chunk = 1024;
inline constexpr double ilu_good_efficiency = 0.3;
inline constexpr double ilu_least_speedup = 1.3;
/// What a row, a chunk and waking the threads cost, counted in entries.
inline constexpr int ilu_row_cost = 3;
inline constexpr int ilu_chunk_cost = 1500;
inline constexpr int ilu_launch_cost = 10000;
/// There are no chunks unless each of them, and each wait, has so many rows on average.
inline constexpr int ilu_rows_per_need = 4;
/// Each thread should get so many tiles, whose work is within these bounds. A mesh's lines are cut
/// into runs of at least so many rows: one for each thread, or so many if that is more.
inline constexpr int ilu_tiles_per_thread = 48;
inline constexpr int ilu_least_tile = 4000;
inline constexpr int ilu_most_tile = 32000;
inline constexpr int ilu_least_run = 32;
inline constexpr int ilu_line_parts = 8;
/// What a tile, a level of them and a line of the cache at the start of a run cost, in entries. To
/// eliminate a short row takes so many times as long as to solve for it.
inline constexpr int ilu_tile_cost = 500;
inline constexpr int ilu_level_cost = 1500;
inline constexpr int ilu_jump_cost = 10;
inline constexpr double ilu_elimination_cost = 2;
/// A thread takes so many rows while it asks for the next, if alone only with over so many slots.
inline constexpr int ilu_piece_rows = 64;
inline constexpr int ilu_cached_slots = 1 << 19;
inline constexpr int ilu_cached_irregular_slots = 1 << 21;
/// A thread looks so many times before it lets others run.
inline constexpr int ilu_spins = 20000;
/// In a Jacobi sweep, a GPU's lane loads so many entries of a packed row at once.
inline constexpr int ilu_lane_entries = 6;
/// Up to so many short rows, a launch makes two Jacobi sweeps even if it must read the columns.
inline constexpr int ilu_paired_sweep_rows = 1 << 18;
/// Up to so many slices, one team plans them all.
inline constexpr int ilu_slices_in_team = 2048;
/// A CPU's Jacobi sweep asks for its entries so many slices ahead.
inline constexpr int ilu_prefetched_slices = 3;
/// The most vectors that `apply` takes in one pass.
inline constexpr int ilu_vectors = 8;
/// If more than one row in so many is packed, the exact factorization gives each row a warp.
inline constexpr int ilu_packed_share = 4;
/// Sweeps go on while the scaled residual, estimated from so many entries, is over this multiple of
/// the tolerance. An evenly scaled matrix gets there before its plain residual does.
inline constexpr int ilu_residual_samples = 1024;
inline constexpr double ilu_scaled_slack = 10;
/// Random walks in each triangle, and the entries of a row that one looks at.
inline constexpr int ilu_walks = 512;
inline constexpr int ilu_walk_samples = 128;
/// Jacobi sweeps suffice once the last adds a term of this size, against the first. Hermitian
/// factors get fewer, as the iterations that more would save are cg's, which are cheap.
inline constexpr float ilu_last_term = 0.25F;
inline constexpr float ilu_last_hermitian_term = 0.375F;
/// Even the slowest walk must fade to this weight, within so many steps for each sweep.
inline constexpr float ilu_faded_weight = 1.0F / 16;
inline constexpr int ilu_steps_per_sweep = 3;
/// A trial term that has grown to this size is given up.
inline constexpr float ilu_hopeless_term = 1e4F;
/// A term of over this size is never left out, however soon the next ones fade.
inline constexpr float ilu_large_term = 4;
/// The weight of negative entries in compact factors of short rows, if no row's coupling is over a
/// bound: a stiff row would amplify the change.
inline constexpr float ilu_relaxation = 1.125F;
inline constexpr float ilu_relaxed_coupling = 0.75F;
/// The most that the square of a compact entry may be, scaled by the pivots.
inline constexpr double ilu_compact_coupling = 1e6;
/// One in so many strongly coupled rows starts such a walk, up to a number of them.
inline constexpr int ilu_rows_per_walk = 16;
inline constexpr int ilu_most_walks = 16384;
/// Rows whose walks outlast so many steps also need exact factors.
inline constexpr int ilu_hard_steps = 16;
/// Exact factors are tried at once if so many sweeps leave nothing usable.
inline constexpr int ilu_trial_sweeps = 3;
/// A GPU affords a sweep for each so many levels of an exact solve, but always a few and never more
/// than the most. A CPU affords one for each so many threads, and none if chunks keep them busy.
/// But it affords some on Hermitian factors of a regular mesh, whose sweeps run in SIMD.
inline constexpr int ilu_levels_per_sweep = 8;
inline constexpr int ilu_simd_sweeps = 2;
inline constexpr int ilu_threads_per_sweep = 2;
inline constexpr int ilu_few_apply_sweeps = 3;
inline constexpr int ilu_most_apply_sweeps = 16;

}  // namespace gabbro::impl::tuning
