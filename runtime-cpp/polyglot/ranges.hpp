// The ranges that a package hands out. They stay valid for as long as the package, also if it is moved.
#ifndef POLYGLOT_RANGES_HPP
#define POLYGLOT_RANGES_HPP

#include <compare>
#include <span>

#include "detail/image.hpp"

namespace polyglot {

/// The objects of a struct and its subtypes, in file order.
template <class T>
class family_range {
public:
    class iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = const T*;
        using reference = const T&;

        iterator() = default;
        iterator(const detail::u8* data, const detail::section* first, const detail::section* stop) noexcept
            : data_(data), next_(first), stop_(stop) {
            enter_next();
        }

        const T& operator*() const noexcept { return *operator->(); }
        const T* operator->() const noexcept { return detail::object_at<T>(at_); }
        POLYGLOT_INLINE iterator& operator++() noexcept {
            at_ += stride_;
            if (at_ == end_) [[unlikely]]
                enter_next();
            return *this;
        }
        iterator operator++(int) noexcept {
            const iterator before = *this;
            return ++*this, before;
        }
        bool operator==(const iterator& other) const noexcept { return at_ == other.at_; }

    private:
        POLYGLOT_INLINE void enter_next() noexcept {
            at_ = nullptr;
            if (next_ == stop_) return;
            at_ = data_ + next_->position, end_ = at_ + next_->size, stride_ = next_->stride;
            ++next_;
        }

        const detail::u8 *data_ = nullptr, *at_ = nullptr, *end_ = nullptr;
        const detail::section *next_ = nullptr, *stop_ = nullptr;
        std::size_t stride_ = 0;
    };

    family_range(const detail::image& package, detail::rows sections) noexcept
        : data_(package.data),
          first_(package.sections.begin() + sections.first),
          stop_(first_ + sections.count),
          size_(package.count_in(sections)) {}

    iterator begin() const noexcept { return {data_, first_, stop_}; }
    iterator end() const noexcept { return {}; }
    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }

    /// Steps over the subtypes before the object, which must exist.
    const T& operator[](std::size_t position) const noexcept {
        const detail::section* objects = first_;
        for (; position >= objects->count; ++objects) position -= objects->count;
        return *detail::object_at<T>(data_ + objects->position + position * objects->stride);
    }

private:
    const detail::u8* data_;
    const detail::section *first_, *stop_;
    std::size_t size_;
};

/// Neighbouring entries of a sorted index.
template <class T>
class index_range {
public:
    class iterator {
    public:
        using iterator_category = std::random_access_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = const T*;
        using reference = const T&;

        iterator() = default;
        explicit iterator(const detail::index_table& table) noexcept
            : at_(table.entries),
              step_(static_cast<std::int32_t>(table.stride ? table.stride : 4)),
              direct_(table.stride != 0) {}

        POLYGLOT_INLINE const T* operator->() const noexcept {
            return detail::object_at<T>(direct_ ? at_ : at_ + 1 + *detail::object_at<std::int32_t>(at_));
        }
        const T& operator*() const noexcept { return *operator->(); }
        const T& operator[](difference_type steps) const noexcept { return *(*this + steps); }

        iterator& operator+=(difference_type steps) noexcept { return at_ += steps * step_, *this; }
        iterator& operator-=(difference_type steps) noexcept { return *this += -steps; }
        iterator& operator++() noexcept { return *this += 1; }
        iterator& operator--() noexcept { return *this -= 1; }
        iterator operator++(int) noexcept { return ++*this - 1; }
        iterator operator--(int) noexcept { return --*this + 1; }
        friend iterator operator+(iterator from, difference_type steps) noexcept { return from += steps; }
        friend iterator operator+(difference_type steps, iterator from) noexcept { return from += steps; }
        friend iterator operator-(iterator from, difference_type steps) noexcept { return from -= steps; }
        difference_type operator-(const iterator& other) const noexcept { return (at_ - other.at_) / step_; }
        bool operator==(const iterator& other) const noexcept { return at_ == other.at_; }
        std::strong_ordering operator<=>(const iterator& other) const noexcept { return at_ <=> other.at_; }

    private:
        const detail::u8* at_ = nullptr;
        std::int32_t step_ = 1;
        bool direct_ = false;
    };

    index_range() = default;
    explicit index_range(const detail::index_table& table) noexcept : first_(table), size_(table.count) {}

    iterator begin() const noexcept { return first_; }
    iterator end() const noexcept { return advanced(size_); }
    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }
    const T& operator[](std::size_t position) const noexcept { return *advanced(position); }
    const T& front() const noexcept { return *first_; }
    const T& back() const noexcept { return *advanced(size_ - 1); }

    /// From `start` up to but not including `stop`.
    index_range slice(std::size_t start, std::size_t stop) const noexcept {
        index_range part;
        part.first_ = advanced(start), part.size_ = stop - start;
        return part;
    }

private:
    iterator advanced(std::size_t steps) const noexcept { return first_ + static_cast<std::ptrdiff_t>(steps); }

    iterator first_;
    std::size_t size_ = 0;
};

}  // namespace polyglot

#endif
