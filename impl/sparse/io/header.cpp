#include <gabbro/impl/sparse/io/header.hpp>

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace gabbro::impl::io {
namespace {

using Format = Header::Format;
using Field = Header::Field;
using Symmetry = Header::Symmetry;

constexpr std::string_view banner_word = "matrixmarket";
constexpr const char* sample_banner = "'%%MatrixMarket matrix coordinate real general'";

/// Compares with a lower-case keyword, in any letter case and any locale.
bool spells(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char c, char k) { return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == k; });
}

template <class Meaning>
Meaning look_up(const WordReader& file, std::size_t word, const char* what,
                std::initializer_list<std::pair<const char*, Meaning>> keywords) {
  std::string choices;
  for (const auto& [keyword, meaning] : keywords) {
    if (spells(file.words()[word], keyword)) return meaning;
    choices += std::string(choices.empty() ? "" : ", ") + keyword;
  }
  file.fail(std::string("the ") + what + " " + quote(file.words()[word]) + " is none of " +
            choices);
}

/// Collections publish their matrices in the first two forms, and PowerShell saves the third.
void refuse_known_form(const WordReader& file) {
  constexpr std::size_t tar_magic_at = 257;
  if (file.line().starts_with("\x1F\x8B")) {
    file.fail("it is compressed by gzip; unpack it, or read it through a pipe from zcat");
  }
  if (file.line().find("ustar", tar_magic_at) == tar_magic_at) {
    file.fail("it is a tar archive; unpack it, or read one member through a pipe from tar -xO");
  }
  if (file.line().starts_with("\xFF\xFE") || file.line().starts_with("\xFE\xFF")) {
    file.fail("it is UTF-16; save it as UTF-8");
  }
}

/// Passes blank and comment lines, and splits the banner after its first word.
void find_banner(WordReader& file) {
  while (file.next_line()) {
    const std::string_view line = file.line();
    const std::size_t text = line.find_first_not_of("% \t\r");
    if (text == std::string_view::npos) continue;
    if (spells(line.substr(text, banner_word.size()), banner_word)) {
      file.split(line.substr(text + banner_word.size()));
      return;
    }
    if (line.find('%') > text) {
      refuse_known_form(file);
      file.fail(std::string("expected a banner such as ") + sample_banner +
                " in uncompressed ASCII or UTF-8 text, but found " + quote(line));
    }
  }
  file.fail(std::string("the file ends without a banner such as ") + sample_banner);
}

std::int64_t entries_of_array(const Header& header) {
  const std::int64_t rows = header.rows;
  if (header.symmetry == Symmetry::General) return rows * header.cols;
  return rows * (header.symmetry == Symmetry::SkewSymmetric ? rows - 1 : rows + 1) / 2;
}

void check_sizes(const WordReader& file, const Header& header) {
  const std::string entries = std::to_string(header.entries) + " entries";
  if (header.entries > size_limit) {
    file.fail(entries + " are past the limit of " + std::to_string(size_limit));
  }
  // A word takes a character, and all but the last a separator.
  const auto words = header.entries * static_cast<std::int64_t>(words_per_entry(header));
  if (const auto bytes = file.bytes_left(); bytes && 2 * words - 1 > *bytes) {
    file.fail("the header promises " + entries + ", more than the " + std::to_string(*bytes) +
              " bytes after it can hold");
  }
  if (header.rows - header.entries > empty_row_limit) {
    file.fail(std::to_string(header.rows) + " rows for " + entries + " are past the limit of " +
              std::to_string(empty_row_limit) + " more rows than entries");
  }
}

Header read_banner(WordReader& file) {
  find_banner(file);
  if (file.line().find('\r') < file.line().find_last_not_of(" \t\r")) {
    file.fail("lines end in a bare carriage return; save the file with LF or CRLF");
  }
  if (file.words().size() != 4 || !spells(file.words()[0], "matrix")) {
    file.fail("the banner " + quote(file.line()) + " is not of the form " + sample_banner);
  }
  Header header;
  header.format = look_up<Format>(file, 1, "format",
                                  {{"coordinate", Format::Coordinate}, {"array", Format::Array}});
  header.field = look_up<Field>(file, 2, "field",
                                {{"real", Field::Real},
                                 {"double", Field::Real},
                                 {"integer", Field::Integer},
                                 {"unsigned-integer", Field::Integer},
                                 {"complex", Field::Complex},
                                 {"pattern", Field::Pattern}});
  header.symmetry = look_up<Symmetry>(file, 3, "symmetry",
                                      {{"general", Symmetry::General},
                                       {"symmetric", Symmetry::Symmetric},
                                       {"skew-symmetric", Symmetry::SkewSymmetric},
                                       {"hermitian", Symmetry::Hermitian}});
  if (header.format == Format::Array && header.field == Field::Pattern) {
    file.fail("an array lists values, so its field cannot be pattern");
  }
  return header;
}

void read_sizes(WordReader& file, Header& header) {
  const bool array = header.format == Format::Array;
  if (!file.next_data_line()) file.fail("the file ends before its size line");
  if (file.words().size() != (array ? 2U : 3U)) {
    file.fail(std::string("expected the size line, ") +
              (array ? "'rows columns'" : "'rows columns entries'") + ", but found " +
              quote(file.line()));
  }
  header.rows = static_cast<int>(file.integer(0, "the number of rows", 0, size_limit));
  header.cols = static_cast<int>(file.integer(1, "the number of columns", 0, size_limit));
  if (header.symmetry != Symmetry::General && header.rows != header.cols) {
    file.fail("a matrix with a symmetry must be square, but this one is " +
              std::to_string(header.rows) + " x " + std::to_string(header.cols));
  }
  header.entries =
      array ? entries_of_array(header) : file.integer(2, "the number of entries", 0, size_limit);
  check_sizes(file, header);
}

}  // namespace

std::size_t words_per_entry(const Header& header) {
  const std::size_t indices = header.format == Format::Coordinate ? 2 : 0;
  if (header.field == Field::Pattern) return indices;
  return indices + (header.is_complex() ? 2 : 1);
}

}  // namespace gabbro::impl::io

namespace gabbro {

impl::MatrixMarketInput::MatrixMarketInput(io::WordReader opened)
    : file(std::move(opened)), header(io::read_banner(file)), banner_line(file.line_number()) {
  io::read_sizes(file, header);
}

MatrixMarketReader::MatrixMarketReader(const std::string& path)
    : input_(std::make_unique<impl::MatrixMarketInput>(impl::io::WordReader(path))) {}

MatrixMarketReader::MatrixMarketReader(std::istream& stream, const std::string& name)
    : input_(std::make_unique<impl::MatrixMarketInput>(impl::io::WordReader(stream, name))) {}

MatrixMarketReader::MatrixMarketReader(MatrixMarketReader&& other) noexcept = default;
MatrixMarketReader& MatrixMarketReader::operator=(MatrixMarketReader&& other) noexcept = default;
MatrixMarketReader::~MatrixMarketReader() = default;

const MatrixMarketHeader& MatrixMarketReader::header() const { return input_->header; }
const std::string& MatrixMarketReader::name() const { return input_->file.name(); }

MatrixMarketHeader read_matrix_market_header(const std::string& path) {
  return MatrixMarketReader(path).header();
}

}  // namespace gabbro
