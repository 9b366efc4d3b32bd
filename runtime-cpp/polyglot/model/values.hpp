// The members of a node that hold values. A `readonly` one is declared `const`, and so has no writes.
#ifndef POLYGLOT_MODEL_VALUES_HPP
#define POLYGLOT_MODEL_VALUES_HPP

#include "operators.hpp"
#include "writes.hpp"

namespace polyglot::model {

/// `Stored` is whether the field has `event-storage`.
template <class Self, class T, bool Stored>
class basic_value : public property, public value_operators<Self, T> {
public:
    basic_value(node* owner, std::uint32_t index, T initial = T())
        : property(owner, index), value_(std::move(initial)) {}

    const T& get() const noexcept { return value_; }

    status try_set(T given) {
        if (status checked = check(); !checked) return checked;
        if constexpr (std::is_enum_v<T> || requires { typename T::key_type; }) {
            if (status checked = detail::check_value(*_owner, describe(), &given); !checked) return checked;
        }
        if (!same(*describe()._shape, value_, given)) write([&](T& stored) { stored = std::move(given); });
        return {};
    }

    /// `bind_field` for this member.
    template <class F>
    binding on_change(F listener, timing when = timing::deferrable) const {
        return detail::bind(*_owner, detail::make_listener<Self>(std::move(listener)), {}, &describe(), when);
    }

    static constexpr bool _stored = Stored;
    static const T& _read(const void* stored) noexcept { return detail::as<T>(stored); }
    detail::member_place _place() const noexcept { return {&value_, &detail::ops_of<T>, nullptr}; }

protected:
    status check() const {
        return _owner->_state.guarded || describe().readonly ? detail::check_guards(*_owner, &describe()) : status();
    }

    template <class Item>
    static bool same([[maybe_unused]] const detail::shape& form, const Item& a, const Item& b) {
        if constexpr (std::is_scalar_v<Item>) {
            return !std::memcmp(&a, &b, sizeof a);
        } else {
            return detail::same_value(form, &a, &b);
        }
    }

    /// `change` must make the value differ. A listener may destroy this member, so nothing follows the event.
    template <class F>
    void write(F change) {
        const field_info& field = describe();
        const auto apply = [&] { change(value_), detail::touch(*_owner, field); };
        if (!detail::is_heard(*_owner, field)) return apply();
        if constexpr (Stored) {
            const T before = value_;
            apply();
            const T after = value_;
            detail::announce(*_owner, field, &before, &after);
        } else {
            apply();
            detail::announce(*_owner, field, nullptr, nullptr);
        }
    }

private:
    mutable T value_;
};

/// A member's assignments. A class cannot inherit its copy assignment, and these must return its own type.
#define POLYGLOT_VALUE_MEMBER(self, ...)                                         \
    using basic_value<self, __VA_ARGS__, Stored>::basic_value;                   \
    self& operator=(__VA_ARGS__ given) { return this->store(std::move(given)); } \
    self& operator=(const self& other) { return this->store(other.get()); }

template <class T, bool Stored = false>
class value : public basic_value<value<T, Stored>, T, Stored> {
public:
    POLYGLOT_VALUE_MEMBER(value, T)
};

/// Reads like a `const std::vector`.
template <class T, bool Stored = false>
class value_array : public basic_value<value_array<T, Stored>, std::vector<T>, Stored> {
public:
    POLYGLOT_VALUE_MEMBER(value_array, std::vector<T>)
    using value_type = T;
    using const_iterator = typename std::vector<T>::const_iterator;

    const_iterator begin() const noexcept { return this->get().begin(); }
    const_iterator end() const noexcept { return this->get().end(); }
    std::size_t size() const noexcept { return this->get().size(); }
    bool empty() const noexcept { return this->get().empty(); }
    const T& front() const { return _item(0); }
    const T& back() const { return _item(size() - 1); }
    const T& operator[](std::size_t index) const { return _item(index); }
    element_of<value_array, std::size_t, T> operator[](std::size_t index) { return {*this, index}; }

    status try_put(std::size_t index, T item) {
        if (status checked = check_index(index, size()); !checked) return checked;
        if (this->same(*this->describe()._shape->item, _item(index), item)) return {};
        return this->write([&](auto& items) { items[index] = std::move(item); }), status();
    }
    status try_insert(std::size_t index, T item) {
        if (status checked = check_index(index, size() + 1); !checked) return checked;
        return this->write([&](auto& items) { items.insert(at(index), std::move(item)); }), status();
    }
    status try_erase(std::size_t index) {
        if (status checked = check_index(index, size()); !checked) return checked;
        return this->write([&](auto& items) { items.erase(at(index)); }), status();
    }
    status try_push_back(T item) { return try_insert(size(), std::move(item)); }
    status try_pop_back() { return try_erase(size() - 1); }
    status try_clear() { return this->try_set({}); }

    void insert(std::size_t index, T item) { try_insert(index, std::move(item)).raise(); }
    void insert(const_iterator before, T item) { insert(static_cast<std::size_t>(before - begin()), std::move(item)); }
    void erase(std::size_t index) { try_erase(index).raise(); }
    void erase(const_iterator item) { erase(static_cast<std::size_t>(item - begin())); }
    void push_back(T item) { try_push_back(std::move(item)).raise(); }
    void pop_back() { try_pop_back().raise(); }
    void clear() { try_clear().raise(); }

    const T& _item(std::size_t index) const {
        if constexpr (std::is_same_v<T, bool>) {
            return detail::truths[this->get()[index]];
        } else {
            return this->get()[index];
        }
    }

private:
    const_iterator at(std::size_t index) const noexcept { return begin() + static_cast<std::ptrdiff_t>(index); }

    status check_index(std::size_t index, std::size_t limit) const {
        return index < limit ? this->check()
                             : detail::refused(reason::index, *this->_owner, &this->describe(), "it has no such index");
    }
};

/// Reads like a `const std::map`. Reading `map[key]` adds no entry.
template <class Key, class T, bool Stored = false>
class value_map : public basic_value<value_map<Key, T, Stored>, std::map<Key, T, std::less<>>, Stored> {
public:
    POLYGLOT_VALUE_MEMBER(value_map, std::map<Key, T, std::less<>>)
    using key_type = Key;
    using mapped_type = T;
    using const_iterator = typename std::map<Key, T, std::less<>>::const_iterator;

    const_iterator begin() const noexcept { return this->get().begin(); }
    const_iterator end() const noexcept { return this->get().end(); }
    const_iterator find(const Key& key) const { return this->get().find(key); }
    bool contains(const Key& key) const { return find(key) != end(); }
    std::size_t size() const noexcept { return this->get().size(); }
    bool empty() const noexcept { return this->get().empty(); }
    const T& operator[](const Key& key) const { return _item(key); }
    element_of<value_map, Key, T> operator[](const Key& key) { return {*this, key}; }

    status try_put(const Key& key, T item) {
        const field_info& field = this->describe();
        if (status checked = this->check(); !checked) return checked;
        if (const auto old = find(key); old == end()) {
            if (status checked = detail::check_key(*this->_owner, field, detail::read_key(*field._shape->key, &key));
                !checked)
                return checked;
        } else if (this->same(*field._shape->item, old->second, item)) {
            return {};
        }
        return this->write([&](auto& entries) { entries.insert_or_assign(key, std::move(item)); }), status();
    }
    status try_erase(const Key& key) {
        if (status checked = this->check(); !checked) return checked;
        if (const auto old = find(key); old != end()) this->write([&](auto& entries) { entries.erase(old); });
        return {};
    }
    status try_clear() { return this->try_set({}); }

    void insert_or_assign(const Key& key, T item) { try_put(key, std::move(item)).raise(); }
    void erase(const Key& key) { try_erase(key).raise(); }
    void clear() { try_clear().raise(); }

    const T& _item(const Key& key) const {
        static const T absent = T();
        const auto found = find(key);
        return found == end() ? absent : found->second;
    }
};

#undef POLYGLOT_VALUE_MEMBER

}  // namespace polyglot::model

#endif
