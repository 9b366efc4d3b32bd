// The span that text, arrays and maps are built on.
#ifndef POLYGLOT_DETAIL_RELATIVE_HPP
#define POLYGLOT_DETAIL_RELATIVE_HPP

#include "bytes.hpp"

namespace polyglot::detail {

/// Finds its elements from its own address, so a copy elsewhere would read the wrong memory.
template <class T>
class relative_span {
public:
    using value_type = T;
    using iterator = const T*;
    using const_iterator = const T*;

    relative_span() = default;
    relative_span(const relative_span&) = delete;  // Take a reference, a std::string_view or a std::span.
    relative_span& operator=(const relative_span&) = delete;

    POLYGLOT_INLINE const T* data() const noexcept { return object_at<T>(bytes_at(this) + offset_); }
    POLYGLOT_INLINE std::size_t size() const noexcept { return count_; }
    bool empty() const noexcept { return count_ == 0; }
    POLYGLOT_INLINE const T* begin() const noexcept { return data(); }
    POLYGLOT_INLINE const T* end() const noexcept { return data() + count_; }

    /// As with a standard container, the element must exist.
    const T& operator[](std::size_t position) const noexcept { return data()[position]; }
    const T& front() const noexcept { return *data(); }
    const T& back() const noexcept { return data()[count_ - 1]; }

private:
    std::int32_t offset_;
    u32 count_;
};

}  // namespace polyglot::detail

#endif
