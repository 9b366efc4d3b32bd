// The members of a node that hold children. They give plain pointers, and take a pointer or a `ref`.
#ifndef POLYGLOT_MODEL_CHILDREN_HPP
#define POLYGLOT_MODEL_CHILDREN_HPP

#include "conversion.hpp"

namespace polyglot::model {

/// `Self` has `get()`.
template <class Self, class T>
class pointer_operators {
public:
    operator T*() const { return operator->(); }
    T* operator->() const { return static_cast<const Self&>(*this).get(); }
    T& operator*() const { return *operator->(); }
};

template <class Self, bool Stored>
class basic_children : public child_field {
public:
    basic_children(node* owner, std::uint32_t index) noexcept : child_field(owner, index) {}

    /// `bind_field` for this member.
    template <class F>
    binding on_change(F listener, timing when = timing::deferrable) const {
        return detail::bind(*_owner, detail::make_listener<Self>(std::move(listener)), {}, &describe(), when);
    }

    static constexpr bool _stored = Stored;

protected:
    static child_list only(ref<> child) {
        child_list one;
        one.push_back({{}, std::move(child)});
        return one;
    }
};

template <class T>
class strict_child : public basic_children<strict_child<T>, false>, public pointer_operators<strict_child<T>, T> {
public:
    using basic_children<strict_child, false>::basic_children;
    using _converted = T*;
    static constexpr bool _strict = true;

    T* get() const noexcept { return static_cast<T*>(this->_items[0].get()); }
};

template <class T, bool Stored = false>
class child : public basic_children<child<T, Stored>, Stored>, public pointer_operators<child<T, Stored>, T> {
public:
    using basic_children<child, Stored>::basic_children;
    using _converted = T*;

    T* get() const noexcept { return this->empty() ? nullptr : static_cast<T*>(this->_items[0].get()); }

    status try_set(const ref<T>& given) { return this->try_replace(given ? this->only(given) : child_list()); }
    child& operator=(const ref<T>& given) { return try_set(given).raise(), *this; }
    child& operator=(const child& other) { return *this = ref<T>(other); }

    static T* _read(const void* stored) noexcept {
        const child_list& children = detail::as<child_list>(stored);
        return children.empty() ? nullptr : static_cast<T*>(children[0].child.get());
    }
};

/// What `children[key]` gives: it acts as a pointer to the child, and assigning to it is a write.
template <class Collection, class Key, class T>
class child_of : public pointer_operators<child_of<Collection, Key, T>, T> {
public:
    child_of(Collection& collection, Key key) : collection_(collection), key_(std::move(key)) {}
    child_of(const child_of&) = default;

    T* get() const { return std::as_const(collection_)[key_]; }
    child_of& operator=(const ref<T>& given) { return collection_.try_put(key_, given).raise(), *this; }
    child_of& operator=(const child_of& other) { return *this = ref<T>(other); }

private:
    Collection& collection_;
    Key key_;
};

/// Gives what `Collection::_value` makes of each element.
template <class Collection, class Inner>
class child_iterator {
public:
    using value_type = typename Collection::value_type;
    using reference = value_type;
    using pointer = void;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::bidirectional_iterator_tag;

    child_iterator() = default;
    explicit child_iterator(Inner at) noexcept : at_(at) {}

    value_type operator*() const { return Collection::_value(*at_); }
    child_iterator& operator++() noexcept { return ++at_, *this; }
    child_iterator& operator--() noexcept { return --at_, *this; }
    child_iterator operator++(int) noexcept { return child_iterator(at_++); }
    child_iterator operator--(int) noexcept { return child_iterator(at_--); }
    bool operator==(const child_iterator&) const = default;

private:
    Inner at_{};
};

template <class T, bool Stored = false>
class child_array : public basic_children<child_array<T, Stored>, Stored> {
public:
    using basic_children<child_array, Stored>::basic_children;
    using _converted = std::vector<T*>;
    using value_type = T*;
    using const_iterator = child_iterator<child_array, std::vector<ref<>>::const_iterator>;

    const_iterator begin() const noexcept { return const_iterator(this->_items.begin()); }
    const_iterator end() const noexcept { return const_iterator(this->_items.end()); }
    T* front() const noexcept { return (*this)[0]; }
    T* back() const noexcept { return (*this)[this->size() - 1]; }
    /// Null past the end.
    T* operator[](std::size_t index) const noexcept {
        return index < this->size() ? _value(this->_items[index]) : nullptr;
    }
    child_of<child_array, std::size_t, T> operator[](std::size_t index) { return {*this, index}; }

    status try_set(const std::vector<ref<T>>& given) {
        child_list all;
        for (const ref<T>& one : given) all.push_back({{}, one});
        return this->try_replace(all);
    }
    status try_put(std::size_t index, const ref<T>& given) { return this->try_splice(index, 1, this->only(given)); }
    status try_insert(std::size_t index, const ref<T>& given) { return this->try_splice(index, 0, this->only(given)); }
    status try_erase(std::size_t index) { return this->try_splice(index, 1, {}); }
    status try_push_back(const ref<T>& given) { return try_insert(this->size(), given); }
    status try_pop_back() { return try_erase(this->size() - 1); }
    status try_clear() { return this->try_replace({}); }

    child_array& operator=(const std::vector<ref<T>>& given) { return try_set(given).raise(), *this; }
    void insert(std::size_t index, const ref<T>& given) { try_insert(index, given).raise(); }
    void erase(std::size_t index) { try_erase(index).raise(); }
    void push_back(const ref<T>& given) { try_push_back(given).raise(); }
    void pop_back() { try_pop_back().raise(); }
    void clear() { try_clear().raise(); }

    static T* _value(const ref<>& held) noexcept { return static_cast<T*>(held.get()); }
    static std::vector<T*> _read(const void* stored) {
        std::vector<T*> all;
        for (const keyed_child& one : detail::as<child_list>(stored)) all.push_back(_value(one.child));
        return all;
    }
};

/// Its elements are pairs of a key and a pointer, in key order.
template <class Key, class T, bool Stored = false>
class child_map : public basic_children<child_map<Key, T, Stored>, Stored> {
public:
    using basic_children<child_map, Stored>::basic_children;
    using _converted = std::map<Key, T*, std::less<>>;
    using key_type = Key;
    using value_type = std::pair<Key, T*>;
    using const_iterator = child_iterator<child_map, std::map<std::string, ref<>>::const_iterator>;

    const_iterator begin() const noexcept { return const_iterator(this->_entries.begin()); }
    const_iterator end() const noexcept { return const_iterator(this->_entries.end()); }
    /// Null if it has no such key, as with a view's map.
    T* find(const Key& key) const { return static_cast<T*>(detail::child_under(*this, key_of(key))); }
    bool contains(const Key& key) const { return find(key) != nullptr; }
    T* operator[](const Key& key) const { return find(key); }
    child_of<child_map, Key, T> operator[](const Key& key) { return {*this, key}; }

    status try_set(const std::vector<std::pair<Key, ref<T>>>& given) {
        child_list all;
        for (const auto& [key, one] : given) all.push_back({key_of(key).text, one});
        return this->try_replace(all);
    }
    status try_put(const Key& key, const ref<T>& given) { return this->try_put_key(key_of(key).text, given.get()); }
    status try_erase(const Key& key) { return this->try_erase_key(key_of(key).text); }
    status try_clear() { return this->try_replace({}); }

    /// Replaces the children with these views of the package, each under the last part of its path: one write.
    template <class Schema, class Views>
    status try_fill(const basic_package<Schema>& package, const Views& views) {
        child_list all;
        for (const auto& view : views) {
            const auto converted = try_from_view(view);
            if (!converted) return converted.error();
            const std::string path = package.path_of(view);
            all.push_back({path.substr(path.rfind('/') + 1), *converted});
        }
        return this->try_replace(all);
    }

    child_map& operator=(const std::vector<std::pair<Key, ref<T>>>& given) { return try_set(given).raise(), *this; }
    void insert_or_assign(const Key& key, const ref<T>& given) { try_put(key, given).raise(); }
    void erase(const Key& key) { try_erase(key).raise(); }
    void clear() { try_clear().raise(); }
    template <class Schema, class Views>
    void fill(const basic_package<Schema>& package, const Views& views) {
        try_fill(package, views).raise();
    }

    static value_type _value(const std::pair<const std::string, ref<>>& entry) {
        T* const held = static_cast<T*>(entry.second.get());
        if constexpr (std::is_class_v<Key>) {
            return {entry.second->_state.key.text, held};
        } else {
            return {static_cast<Key>(entry.second->_state.key.number), held};
        }
    }
    /// Keys are given as text.
    static std::vector<std::pair<std::string, T*>> _read(const void* stored) {
        std::vector<std::pair<std::string, T*>> all;
        for (const keyed_child& one : detail::as<child_list>(stored))
            all.emplace_back(one.key, static_cast<T*>(one.child.get()));
        return all;
    }

private:
    detail::map_key key_of(const Key& key) const { return detail::read_key(*this->describe()._shape->key, &key); }
};

}  // namespace polyglot::model

#endif
