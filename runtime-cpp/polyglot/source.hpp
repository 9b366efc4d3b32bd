// Where a package's bytes come from, and who keeps them alive.
#ifndef POLYGLOT_SOURCE_HPP
#define POLYGLOT_SOURCE_HPP

#include <span>
#include <type_traits>
#include <vector>

#include "detail/list.hpp"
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

    /// For the runtime: the bytes of a package that has passed every check.
    static source of_checked(detail::storage bytes) noexcept {
        source made(nullptr, 0);
        made.bytes_ = std::move(bytes), made.is_checked_ = true;
        return made;
    }
    bool is_checked() const noexcept { return is_checked_; }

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
    bool is_file_ = false, is_checked_ = false;
    detail::storage bytes_;
};

/// Some sources: `{"a.patch", bytes}`, or a range of them, such as a std::vector of paths.
class source_list {
public:
    source_list() = default;
    template <class... Sources>
        requires(std::is_convertible_v<Sources, source> && ...)
    source_list(Sources&&... sources) {
        (add(std::forward<Sources>(sources)), ...);
    }
    template <class Range>
        requires requires(const Range& range, void (&take)(source)) { take(*range.begin()); } &&
                 (!std::is_convertible_v<Range, source>)
    source_list(const Range& sources) {
        for (const auto& one : sources) add(one);
    }
    source_list(source_list&&) = default;
    source_list& operator=(source_list&&) = default;
    ~source_list() {
        for (source* one : sources_) delete one;
    }

    void add(source next) { sources_.add(new source(std::move(next))); }
    std::uint32_t size() const noexcept { return sources_.size(); }
    source& operator[](std::uint32_t position) noexcept { return *sources_[position]; }

private:
    detail::list<source*> sources_;
};

struct open_options {
    source_list patches{};       ///< Applied in this order.
    source_list dependencies{};  ///< The packages that it points into, and those that they point into.
};

}  // namespace polyglot

#endif
