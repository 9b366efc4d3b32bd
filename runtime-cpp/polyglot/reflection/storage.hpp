// The few operations on a C++ type that let code without templates handle its values.
#ifndef POLYGLOT_REFLECTION_STORAGE_HPP
#define POLYGLOT_REFLECTION_STORAGE_HPP

#include "../owned.hpp"

namespace polyglot::detail {

/// One element of a container. Past the last one, `item` is null.
struct element {
    const void* key = nullptr;
    const void* item = nullptr;
    std::size_t position = 0;
};

/// A vector of bools has no elements to point at, so these stand in.
inline constexpr bool truths[] = {false, true};

struct value_ops {
    void* (*make)();
    void (*destroy)(void*);
    void (*copy)(void* to, const void* from);
    void (*swap)(void*, void*);

    // For containers. An optional is a container of at most one.
    const value_ops* key = nullptr;
    const value_ops* item = nullptr;
    /// The element at `last.position`, which follows the one with `last.key`.
    element (*next)(const void* container, element last) = nullptr;
    /// Moves in the next element. False if a map has the key.
    bool (*add)(void* container, std::size_t position, void* key, void* item) = nullptr;
    const void* (*find)(const void* map, const void* key) = nullptr;
};

template <class T>
struct plain_storage {
    static const T& of(const void* address) noexcept { return *static_cast<const T*>(address); }
    static T& of(void* address) noexcept { return *static_cast<T*>(address); }

    static constexpr value_ops ops() noexcept {
        return {[]() -> void* { return new T(); }, [](void* value) { delete static_cast<T*>(value); },
                [](void* to, const void* from) { of(to) = of(from); },
                [](void* a, void* b) { std::swap(of(a), of(b)); }};
    }
};

template <class T>
struct storage_of : plain_storage<T> {};

template <class T>
inline constexpr value_ops ops_of = storage_of<T>::ops();

template <class T, class Item>
struct sequence_storage : plain_storage<T> {
    using plain_storage<T>::of;

    static element next(const void* container, element last) {
        const T& items = of(container);
        if constexpr (requires { items.has_value(); }) {
            return {nullptr, items && !last.position ? &*items : nullptr, last.position};
        } else if constexpr (std::is_same_v<Item, bool>) {
            return {nullptr, last.position < items.size() ? &truths[items[last.position]] : nullptr, last.position};
        } else {
            return {nullptr, last.position < items.size() ? &items[last.position] : nullptr, last.position};
        }
    }

    static bool add(void* container, [[maybe_unused]] std::size_t position, void*, void* item) {
        T& items = of(container);
        Item& given = plain_storage<Item>::of(item);
        if constexpr (requires { items.has_value(); }) {
            items = std::move(given);
        } else if constexpr (requires { items.capacity(); }) {
            items.push_back(std::move(given));
        } else {
            items[position] = std::move(given);
        }
        return true;
    }

    static constexpr value_ops ops() noexcept {
        value_ops all = plain_storage<T>::ops();
        all.item = &ops_of<Item>, all.next = next, all.add = add;
        return all;
    }
};

template <class Item>
struct storage_of<std::vector<Item>> : sequence_storage<std::vector<Item>, Item> {};
template <class Item, std::size_t N>
struct storage_of<std::array<Item, N>> : sequence_storage<std::array<Item, N>, Item> {};
template <class Item>
struct storage_of<std::optional<Item>> : sequence_storage<std::optional<Item>, Item> {};
template <class Item>
struct storage_of<owned::box<Item>> : sequence_storage<owned::box<Item>, Item> {};

template <class Key, class Item>
struct storage_of<std::map<Key, Item, std::less<>>> {
    using whole = plain_storage<std::map<Key, Item, std::less<>>>;

    static constexpr value_ops ops() noexcept {
        value_ops all = whole::ops();
        all.key = &ops_of<Key>, all.item = &ops_of<Item>;
        all.next = [](const void* container, element last) {
            const auto& entries = whole::of(container);
            const auto at = last.key ? entries.upper_bound(plain_storage<Key>::of(last.key)) : entries.begin();
            return at == entries.end() ? element() : element{&at->first, &at->second, last.position};
        };
        all.add = [](void* container, std::size_t, void* key, void* item) {
            return whole::of(container)
                .emplace(plain_storage<Key>::of(key), std::move(plain_storage<Item>::of(item)))
                .second;
        };
        all.find = [](const void* container, const void* key) -> const void* {
            const auto at = whole::of(container).find(plain_storage<Key>::of(key));
            return at == whole::of(container).end() ? nullptr : &at->second;
        };
        return all;
    }
};

/// The elements of a container, for a range-based `for`.
class elements {
public:
    elements(const value_ops& ops, const void* container)
        : ops_(&ops), container_(container), at_(ops.next(container, {})) {}

    elements begin() const noexcept { return *this; }
    std::nullptr_t end() const noexcept { return nullptr; }
    bool operator!=(std::nullptr_t) const noexcept { return at_.item != nullptr; }
    element operator*() const noexcept { return at_; }
    void operator++() { at_ = ops_->next(container_, {at_.key, at_.item, at_.position + 1}); }

private:
    const value_ops* ops_;
    const void* container_;
    element at_;
};

/// Owns a value of any type, or nothing.
class held_value {
public:
    held_value() noexcept = default;
    explicit held_value(const value_ops& ops) : ops_(&ops), value_(ops.make()) {}
    held_value(const value_ops& ops, const void* original) : held_value(ops) { ops.copy(value_, original); }
    held_value(const held_value& other) {
        if (other.value_) *this = held_value(*other.ops_, other.value_);
    }
    held_value(held_value&& other) noexcept : ops_(other.ops_), value_(std::exchange(other.value_, nullptr)) {}
    held_value& operator=(held_value other) noexcept {
        std::swap(ops_, other.ops_), std::swap(value_, other.value_);
        return *this;
    }
    ~held_value() {
        if (value_) ops_->destroy(value_);
    }

    void* get() const noexcept { return value_; }

private:
    const value_ops* ops_ = nullptr;
    void* value_ = nullptr;
};

}  // namespace polyglot::detail

#endif
