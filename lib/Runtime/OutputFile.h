// Writes a file whole, or not at all.

#ifndef GK_LIB_RUNTIME_OUTPUTFILE_H
#define GK_LIB_RUNTIME_OUTPUTFILE_H

#include <filesystem>
#include <string_view>

namespace gk {

/// A file that has a temporary name until `commit`, and vanishes without it. To replace several
/// files together, write them all and then commit them all. A device or a pipe is written directly.
/// Failure is a `RuntimeError` that begins with the path.
class OutputFile {
public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();
  /// What a process that ends abruptly would leave behind. Empty for a device or a pipe.
  const std::filesystem::path &getTemporaryPath() const { return temporary; }

private:
  [[noreturn]] void fail(int code) const;

  std::filesystem::path given, destination, temporary;
  int descriptor = -1;
};

} // namespace gk

#endif // GK_LIB_RUNTIME_OUTPUTFILE_H
