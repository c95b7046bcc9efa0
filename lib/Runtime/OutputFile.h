// Writes a file whole, or not at all.

#ifndef GK_LIB_RUNTIME_OUTPUTFILE_H
#define GK_LIB_RUNTIME_OUTPUTFILE_H

#include <filesystem>
#include <span>
#include <string_view>

namespace gk {

/// A file that has a temporary name until `commit`, and vanishes without it. It takes the place of
/// a link's target, with the old file's permissions. A device, a pipe and the file that standard
/// output goes to are written directly. Failure is a `RuntimeError` that begins with the path.
class OutputFile {
public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Ends the writing early, since a process has few descriptors.
  void close();
  void commit();
  /// Commits every file and deletes the `outdated` ones, or on failure does none of that.
  static void commitAll(std::span<OutputFile *const> files,
                        std::span<const std::filesystem::path> outdated = {});

  const std::filesystem::path &getPath() const { return given; }
  int getDescriptor() const { return descriptor; }
  /// What a process that ends abruptly would leave behind. Empty if it is written directly.
  const std::filesystem::path &getTemporaryPath() const { return temporary; }
  /// Reports an `errno`, of this file or of a `step` on the way to it.
  [[noreturn]] void fail(int code, const std::string &step = "") const;

private:
  std::filesystem::path given, destination, temporary;
  int descriptor = -1;
};

} // namespace gk

#endif // GK_LIB_RUNTIME_OUTPUTFILE_H
