// A growing array of plain values.
#ifndef POLYGLOT_DETAIL_LIST_HPP
#define POLYGLOT_DETAIL_LIST_HPP

#include <cstdlib>
#include <new>

#include "bytes.hpp"

namespace polyglot::detail {

/// Room that `::operator delete` frees. A size that would wrap on a 32-bit machine fails like any other too large one.
template <class T>
T* allocate_array(u64 count) {
    const u64 size = count * sizeof(T), most = SIZE_MAX / 2;
    return static_cast<T*>(::operator new(static_cast<std::size_t>(size < most ? size : most)));
}

/// Stands in for std::vector and std::sort, whose instantiations would slow every file that includes the runtime.
template <class T>
class list {
public:
    list() = default;
    list(u32 count, const T& value) {
        reserve(count);
        while (size_ < count) items_[size_++] = value;
    }
    list(list&& other) noexcept { swap(other); }
    list& operator=(list&& other) noexcept {
        swap(other);
        return *this;
    }
    ~list() { ::operator delete(items_); }

    /// Each item must be written before it is read.
    static list unset(u32 count) {
        list made;
        made.reserve(count);
        made.size_ = count;
        return made;
    }

    u32 size() const noexcept { return size_; }
    T* begin() const noexcept { return items_; }
    T* end() const noexcept { return items_ + size_; }
    POLYGLOT_INLINE T& operator[](std::size_t position) const noexcept { return items_[position]; }

    /// Returns the new item's position.
    u32 add(T item) {
        if (size_ == capacity_) reserve(capacity_ * 2 + 16);
        items_[size_] = item;
        return size_++;
    }
    T pop() noexcept { return items_[--size_]; }
    void clear() noexcept { size_ = 0; }
    void shorten(u32 size) noexcept { size_ = size; }

    void reserve(u32 capacity) {
        if (capacity <= capacity_) return;
        T* grown = allocate_array<T>(capacity);
        if (size_) std::memcpy(grown, items_, sizeof(T) * size_);
        ::operator delete(items_);
        items_ = grown;
        capacity_ = capacity;
    }

    /// Sorts the items from `first` on by their `<`.
    void sort(u32 first = 0) noexcept {
        if (size_ - first < 2) return;
        std::qsort(items_ + first, size_ - first, sizeof(T), [](const void* left, const void* right) {
            const T &a = *object_at<T>(left), &b = *object_at<T>(right);
            return a < b ? -1 : b < a ? 1 : 0;
        });
    }

    void swap(list& other) noexcept {
        T* const items = items_;
        const u32 size = size_, capacity = capacity_;
        items_ = other.items_, size_ = other.size_, capacity_ = other.capacity_;
        other.items_ = items, other.size_ = size, other.capacity_ = capacity;
    }

private:
    T* items_ = nullptr;
    u32 size_ = 0;
    u32 capacity_ = 0;
};

}  // namespace polyglot::detail

#endif
