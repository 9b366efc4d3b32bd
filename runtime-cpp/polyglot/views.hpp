// Pointers, arrays, maps, optionals and files inside a package.
#ifndef POLYGLOT_VIEWS_HPP
#define POLYGLOT_VIEWS_HPP

#include <array>
#include <type_traits>

#include "text.hpp"

namespace polyglot {
namespace detail {

/// The format's alignment. Some 32-bit ABIs ask less for 8-byte numbers.
template <class T>
inline constexpr std::size_t alignment = std::is_scalar_v<T> ? sizeof(T) : alignof(T);
template <class T, std::size_t N>
inline constexpr std::size_t alignment<std::array<T, N>> = alignment<T>;

template <class T>
struct key_for {
    using type = T;
};
template <text_kind Kind>
struct key_for<text<Kind>> {
    using type = std::string_view;
};

}  // namespace detail

/// The id of a struct that has a base, a subtype or `rtti`. A copy would be cut off from the rest of its subtype.
class type_tag {
public:
    type_tag() = default;
    type_tag(const type_tag&) = delete;  // Take a reference, or convert the view to an object.
    type_tag& operator=(const type_tag&) = delete;

    std::uint16_t id() const noexcept { return id_; }

private:
    std::uint16_t id_;
};

/// Points at a T or a subtype, and converts to `const T*`.
template <class T, bool Nullable = true>
class ptr {
public:
    ptr() = default;
    ptr(const ptr&) = delete;  // Take a reference, or a plain pointer from get().
    ptr& operator=(const ptr&) = delete;

    POLYGLOT_INLINE const T* operator->() const noexcept {
        return detail::object_at<T>(detail::bytes_at(this) + 1 + offset_);
    }
    POLYGLOT_INLINE const T& operator*() const noexcept { return *operator->(); }
    POLYGLOT_INLINE const T* get() const noexcept { return *this ? operator->() : nullptr; }
    POLYGLOT_INLINE operator const T*() const noexcept { return get(); }
    POLYGLOT_INLINE explicit operator bool() const noexcept { return !Nullable || offset_ != 0; }

private:
    std::int32_t offset_;
};

template <class T>
using non_null_ptr = ptr<T, false>;

/// A contiguous range, which converts to `std::span<const T>`.
template <class T>
class array : public detail::relative_span<T> {};

/// A value and whether it counts.
template <class T>
class optional {
public:
    bool has_value() const noexcept { return present_; }
    explicit operator bool() const noexcept { return present_; }
    const T& operator*() const noexcept { return value_; }
    const T* operator->() const noexcept { return &value_; }

    /// Text comes as a std::string_view.
    template <class Plain = typename detail::key_for<T>::type>
    Plain value_or(std::type_identity_t<Plain> otherwise) const noexcept {
        return present_ ? Plain(value_) : otherwise;
    }

private:
    alignas(detail::alignment<T>) T value_;
    bool present_;
};

/// An optional struct or fixed array, which lies outside its owner and so may be of the owner's type.
template <class T>
class boxed {
public:
    bool has_value() const noexcept { return !span_.empty(); }
    explicit operator bool() const noexcept { return has_value(); }
    const T& operator*() const noexcept { return span_.front(); }
    const T* operator->() const noexcept { return span_.data(); }

private:
    detail::relative_span<T> span_;
};

template <class Key, class Value>
struct entry {
    alignas(detail::alignment<Key>) Key key;
    alignas(detail::alignment<Value>) Value value;
};

/// Entries in rising order of key.
template <class Key, class Value>
class map : public detail::relative_span<entry<Key, Value>> {
public:
    using key_type = typename detail::key_for<Key>::type;

    /// The value, or null.
    const Value* find(key_type key) const noexcept {
        const entry<Key, Value>* entries = this->data();
        const auto count = static_cast<std::uint32_t>(this->size());
        const auto at = detail::bisect(0, count, [&](std::uint32_t i) { return entries[i].key < key; });
        return at < count && entries[at].key == key ? &entries[at].value : nullptr;
    }

    bool contains(key_type key) const noexcept { return find(key) != nullptr; }

    /// It would take a position where a key is expected. Use find().
    void operator[](key_type) const = delete;
};

struct resource {
    string path;
    array<std::uint8_t> bytes;
};

/// Null if the field names no file.
using file = ptr<resource>;

}  // namespace polyglot

#endif
