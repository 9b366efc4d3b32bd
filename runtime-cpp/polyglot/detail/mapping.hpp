// Maps a file read-only.
#ifndef POLYGLOT_DETAIL_MAPPING_HPP
#define POLYGLOT_DETAIL_MAPPING_HPP

#include <string>
#include <string_view>

#include "../result.hpp"
#include "bytes.hpp"

#ifdef _WIN32
// Declared as windows.h declares them, so that it may come before, after or never, and none of its macros leak.
struct _SECURITY_ATTRIBUTES;
extern "C" {
#ifdef _WIN64
using polyglot_size_t = unsigned long long;
#else
using polyglot_size_t = unsigned long;
#endif
__declspec(dllimport) void* __stdcall CreateFileW(const wchar_t*, unsigned long, unsigned long, _SECURITY_ATTRIBUTES*,
                                                  unsigned long, unsigned long, void*);
__declspec(dllimport) void* __stdcall CreateFileMappingW(void*, _SECURITY_ATTRIBUTES*, unsigned long, unsigned long,
                                                         unsigned long, const wchar_t*);
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long, unsigned long,
                                                    polyglot_size_t);
__declspec(dllimport) int __stdcall UnmapViewOfFile(const void*);
__declspec(dllimport) int __stdcall CloseHandle(void*);
__declspec(dllimport) unsigned long __stdcall GetFileSize(void*, unsigned long*);
__declspec(dllimport) unsigned long __stdcall GetLastError();
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, unsigned long, const char*, int, wchar_t*, int);
}
#else
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#endif

namespace polyglot::detail {

/// An empty file has no address.
struct mapping {
    void* address = nullptr;
    std::size_t size = 0;
};

/// No package is this long, so a longer file is refused whatever the rest holds.
inline constexpr u64 longest_mapping = 0x7FFFFFFF;

inline failure unreadable(const std::string& path, std::string_view cause) {
    return refuse(reason::io, "cannot read ", std::string(path).append(": ").append(cause));
}

#ifdef _WIN32

inline void unmap(void* address, std::size_t) noexcept { ::UnmapViewOfFile(address); }

inline failure map_file(const std::string& path, mapping& mapped) {
    constexpr unsigned long utf8 = 65001, generic_read = 0x80000000, share_read_and_delete = 5, open_existing = 3,
                            page_read_only = 2, map_read = 4;
    const auto last_error = [&] { return unreadable(path, "Windows error " + std::to_string(::GetLastError())); };
    std::wstring wide(path.size() + 1, L'\0');
    ::MultiByteToWideChar(utf8, 0, path.c_str(), -1, wide.data(), static_cast<int>(wide.size()));
    void* file = ::CreateFileW(wide.c_str(), generic_read, share_read_and_delete, nullptr, open_existing, 0, nullptr);
    if (reinterpret_cast<std::intptr_t>(file) == -1) return last_error();
    unsigned long high = 0;
    const unsigned long low = ::GetFileSize(file, &high);
    mapped.size = static_cast<std::size_t>(high || low > longest_mapping ? longest_mapping : low);
    failure failed;
    if (mapped.size) {
        void* section = ::CreateFileMappingW(file, nullptr, page_read_only, 0, 0, nullptr);
        if (section) mapped.address = ::MapViewOfFile(section, map_read, 0, 0, mapped.size);
        if (!mapped.address) failed = last_error();
        if (section) ::CloseHandle(section);
    }
    ::CloseHandle(file);
    return failed;
}

#else

inline void unmap(void* address, std::size_t size) noexcept { ::munmap(address, size); }

inline failure map_file(const std::string& path, mapping& mapped) {
    // Without O_NONBLOCK, opening a pipe would wait for its writer.
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return unreadable(path, std::strerror(errno));
    failure failed;
    struct stat status;
    if (::fstat(file, &status) != 0) {
        failed = unreadable(path, std::strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        failed = unreadable(path, "it is not a regular file");
    } else if (const u64 size = static_cast<u64>(status.st_size)) {
        mapped.size = static_cast<u32>(size < longest_mapping ? size : longest_mapping);
        mapped.address = ::mmap(nullptr, mapped.size, PROT_READ, MAP_PRIVATE, file, 0);
        if (mapped.address == MAP_FAILED) failed = unreadable(path, std::strerror(errno));
    }
    ::close(file);
    return failed;
}

#endif

}  // namespace polyglot::detail

#endif
