// Where a package's bytes come from, and who keeps them alive.
#ifndef POLYGLOT_SOURCE_HPP
#define POLYGLOT_SOURCE_HPP

#include <span>
#include <type_traits>
#include <vector>

#include "detail/mapping.hpp"

namespace polyglot {
namespace detail {

template <class T>
concept byte_like = sizeof(T) == 1 && std::is_trivially_copyable_v<T>;

/// Bytes, and what to do when they are no longer needed.
class storage {
public:
    using releaser = void (*)(void* owner, std::size_t size);

    storage() = default;
    storage(const void* data, std::size_t size, void* owner = nullptr, releaser release = nullptr) noexcept
        : data_(bytes_at(data)), size_(size), owner_(owner), release_(release) {}
    storage(storage&& other) noexcept { *this = std::move(other); }
    storage& operator=(storage&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(owner_, other.owner_);
        std::swap(release_, other.release_);
        return *this;
    }
    ~storage() {
        if (owner_) release_(owner_, size_);
    }

    /// A copy at an address that is a multiple of 8.
    static storage copy_of(const void* data, std::size_t size) {
        void* copy = std::memcpy(::operator new(size, std::align_val_t{8}), data, size);
        return {copy, size, copy, [](void* owner, std::size_t) { ::operator delete(owner, std::align_val_t{8}); }};
    }

    const u8* data() const noexcept { return data_; }
    std::size_t size() const noexcept { return size_; }

private:
    const u8* data_ = nullptr;
    std::size_t size_ = 0;
    void* owner_ = nullptr;
    releaser release_ = nullptr;
};

}  // namespace detail

/// The argument of `open`: a path, borrowed bytes or owned bytes.
class source {
public:
    /// A path, in UTF-8. The file is mapped.
    source(std::string_view path) : path_(path), is_file_(true) {}
    source(const char* path) : source(std::string_view(path)) {}
    source(const std::string& path) : source(std::string_view(path)) {}

    /// A std::filesystem::path.
    template <class Path>
        requires requires(const Path& path) { path.u8string(); }
    source(const Path& path) : is_file_(true) {
        for (const auto unit : path.u8string()) path_ += static_cast<char>(unit);
    }

    /// Borrowed bytes, which must stay alive and unchanged for as long as the package.
    source(const void* data, std::size_t size) noexcept : bytes_(data, size) {}
    template <detail::byte_like Byte, std::size_t Extent>
    source(std::span<Byte, Extent> bytes) noexcept : source(bytes.data(), bytes.size()) {}

    /// Bytes that the package owns. Move the vector in to avoid a copy.
    template <detail::byte_like Byte>
    source(std::vector<Byte> bytes) {
        using vector = std::vector<Byte>;
        vector* kept = new vector(std::move(bytes));
        bytes_ = {kept->data(), kept->size(), kept,
                  [](void* owner, std::size_t) { delete static_cast<vector*>(owner); }};
    }

    /// Hands over the bytes, at an address that is a multiple of 8.
    detail::failure take(detail::storage& bytes) && {
        if (is_file_) {
            if (path_.find('\0') != std::string::npos)
                return detail::unreadable(path_.c_str(), "its name has a zero byte");
            detail::mapping mapped;
            if (auto failed = detail::map_file(path_, mapped)) return failed;
            bytes = {mapped.address, mapped.size, mapped.address, detail::unmap};
        } else if (reinterpret_cast<std::uintptr_t>(bytes_.data()) % 8) {
            bytes = detail::storage::copy_of(bytes_.data(), bytes_.size());
        } else {
            bytes = std::move(bytes_);
        }
        return {};
    }

private:
    std::string path_;
    bool is_file_ = false;
    detail::storage bytes_;
};

}  // namespace polyglot

#endif
