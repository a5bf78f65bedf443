// Results as a table on the terminal and as a CSV file. Each row appears as soon as it is known.
#pragma once

#include "targets.hpp"

#include <fstream>

namespace gabbro::bench {

void print_header(bool with_targets);
/// `target` is null for a case from the command line.
void print_row(const Case& request, const Result& result, const Target* target);

/// The columns that `describe` fills.
inline constexpr const char* case_columns =
    "routine,scalar,shape,batch,layout,path,uplo,op,op_b,side,diag,input,peer";
std::string describe(const Case& request);

class CsvFile {
 public:
  /// Starts a file whose rows begin with `columns`. With an empty path nothing is saved.
  CsvFile(std::string path, const std::string& columns, const std::string& hardware);

  void add(const std::string& fields, const Result& result);

 private:
  void end_line();

  std::string path_;
  std::string hardware_;
  std::ofstream file_;
};

}  // namespace gabbro::bench
