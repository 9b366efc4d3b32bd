// What objects are made of, besides standard types.
#ifndef POLYGLOT_OWNED_HPP
#define POLYGLOT_OWNED_HPP

#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bigint.hpp"
#include "curve.hpp"
#include "detail/list.hpp"
#include "detail/shared_counter.hpp"
#include "fixed.hpp"
#include "text.hpp"
#include "vectors.hpp"

namespace polyglot::owned {

/// The root of every hierarchy. It gives objects a runtime type without RTTI.
class polymorphic {
public:
    virtual ~polymorphic() = default;
    virtual std::uint16_t _type_id() const noexcept = 0;

protected:
    polymorphic() = default;
    polymorphic(const polymorphic&) = default;
    polymorphic& operator=(const polymorphic&) = default;
};

/// Text that compares and hashes without ASCII case.
class name {
public:
    name() = default;
    name(std::string text) noexcept : text_(std::move(text)) {}
    name(std::string_view text) : text_(text) {}
    name(const char* text) : text_(text) {}

    const std::string& str() const noexcept { return text_; }
    operator std::string_view() const noexcept { return text_; }

    template <std::convertible_to<std::string_view> Text>
    bool operator==(const Text& other) const noexcept {
        return compare_names(text_, other) == 0;
    }
    template <std::convertible_to<std::string_view> Text>
    std::weak_ordering operator<=>(const Text& other) const noexcept {
        return compare_names(text_, other);
    }

private:
    std::string text_;
};

/// What a `file` field points at. A template only so that a program with no files does not compile its vector.
template <class Byte>
struct basic_resource {
    std::string path;
    std::vector<Byte> bytes;
};

using resource = basic_resource<std::uint8_t>;

/// Null, or a resource that all its copies share and that never changes.
template <class Resource>
class basic_file {
public:
    basic_file() noexcept = default;
    basic_file(std::nullptr_t) noexcept {}
    basic_file(Resource content) : shared_(new shared{std::move(content)}) {}
    basic_file(const basic_file& other) noexcept : shared_(other.shared_) {
        if (shared_) shared_->owners.add(1);
    }
    basic_file& operator=(basic_file other) noexcept {
        std::swap(shared_, other.shared_);
        return *this;
    }
    ~basic_file() {
        if (shared_ && !shared_->owners.add(-1)) delete shared_;
    }

    const Resource* get() const noexcept { return shared_ ? &shared_->content : nullptr; }
    const Resource& operator*() const noexcept { return shared_->content; }
    const Resource* operator->() const noexcept { return &shared_->content; }
    explicit operator bool() const noexcept { return shared_ != nullptr; }
    bool operator==(const basic_file&) const = default;

private:
    struct shared {
        Resource content;
        detail::shared_counter owners{1};
    };

    shared* shared_ = nullptr;
};

using file = basic_file<resource>;

/// Like std::optional, but the value lies on the heap, so a struct can hold an optional of its own type.
template <class T>
class box {
public:
    box() noexcept = default;
    box(std::nullopt_t) noexcept {}
    template <class Value>
        requires std::is_same_v<std::remove_cvref_t<Value>, T>
    box(Value&& value) : value_(new T(std::forward<Value>(value))) {}
    box(const box& other) : value_(other.value_ ? new T(*other.value_) : nullptr) {}
    box(box&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
    box& operator=(box other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    ~box() { delete value_; }

    T& emplace() {
        T* made = new T();
        delete std::exchange(value_, made);
        return *made;
    }
    void reset() noexcept { delete std::exchange(value_, nullptr); }

    bool has_value() const noexcept { return value_ != nullptr; }
    explicit operator bool() const noexcept { return has_value(); }
    T& operator*() noexcept { return *value_; }
    const T& operator*() const noexcept { return *value_; }
    T* operator->() noexcept { return value_; }
    const T* operator->() const noexcept { return value_; }

private:
    T* value_ = nullptr;
};

/// Owns objects, which point at each other with plain pointers. So cycles do not leak, and freeing does not recurse.
class heap {
public:
    heap() = default;
    heap(heap&&) noexcept = default;
    heap& operator=(heap&&) noexcept = default;
    ~heap() {
        for (const held& one : held_) one.destroy(one.object);
    }

    /// A new object with its defaults, which lives as long as the heap.
    template <class T>
    T* make() {
        held& one = held_[held_.add({nullptr, [](void* object) { delete static_cast<T*>(object); }})];
        T* made = new T();
        one.object = made;
        return made;
    }

    std::size_t size() const noexcept { return held_.size(); }

private:
    struct held {
        void* object;
        void (*destroy)(void*);
    };

    detail::list<held> held_;
};

/// An object, with the heap that holds it and all that it points at.
template <class T>
class root {
public:
    root(T* object, owned::heap objects) noexcept : object_(object), heap_(std::move(objects)) {}
    root(root&& other) noexcept : object_(std::exchange(other.object_, nullptr)), heap_(std::move(other.heap_)) {}
    root& operator=(root&& other) noexcept {
        std::swap(object_, other.object_);
        std::swap(heap_, other.heap_);
        return *this;
    }

    T* get() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    T* operator->() const noexcept { return object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }
    owned::heap& heap() noexcept { return heap_; }

private:
    T* object_;
    owned::heap heap_;
};

/// A fixed array, nested or not, with this value throughout.
template <class Array, class Value>
Array filled(const Value& value) {
    Array items{};
    for (auto& item : items) {
        if constexpr (std::is_convertible_v<Value, typename Array::value_type>) {
            item = value;
        } else {
            item = owned::filled<typename Array::value_type>(value);
        }
    }
    return items;
}

}  // namespace polyglot::owned

template <>
struct std::hash<polyglot::owned::name> {
    std::size_t operator()(const polyglot::owned::name& text) const noexcept { return polyglot::hash_name(text); }
};

#endif
