// Lets a member, or one element of it, be used like the value that it holds.
#ifndef POLYGLOT_MODEL_OPERATORS_HPP
#define POLYGLOT_MODEL_OPERATORS_HPP

#include <iosfwd>

#include "../status.hpp"

namespace polyglot::model {

/// `Self` has `get()` and `try_set(T)`. Nothing here gives a reference through which the value could change.
template <class Self, class T>
class value_operators {
public:
    using _held = T;

    operator const T&() const { return self().get(); }
    const T& operator*() const { return self().get(); }
    const T* operator->() const { return &self().get(); }

    /// Changes a copy with `f`, and stores it: one write.
    template <class F>
    status try_modify(F f) {
        T changed = self().get();
        f(changed);
        return self().try_set(std::move(changed));
    }
    template <class F>
    void modify(F f) {
        try_modify(std::move(f)).raise();
    }

#define POLYGLOT_COMPOUND(sign)                                                                    \
    template <class U>                                                                             \
    Self& operator sign## = (const U& other) {                                                     \
        if constexpr (requires { typename U::_held; }) {                                           \
            return *this sign## = other.get();                                                     \
        } else if constexpr (std::is_arithmetic_v<T> && std::is_arithmetic_v<U>) {                 \
            using both = std::common_type_t<T, U>;                                                 \
            return store(static_cast<T>(static_cast<both>(**this) sign static_cast<both>(other))); \
        } else {                                                                                   \
            T changed = **this;                                                                    \
            changed sign## = other;                                                                \
            return store(std::move(changed));                                                      \
        }                                                                                          \
    }
    POLYGLOT_COMPOUND(+)
    POLYGLOT_COMPOUND(-)
    POLYGLOT_COMPOUND(*)
    POLYGLOT_COMPOUND(/)
    POLYGLOT_COMPOUND(%)
    POLYGLOT_COMPOUND(&)
    POLYGLOT_COMPOUND(|)
    POLYGLOT_COMPOUND(^)
    POLYGLOT_COMPOUND(<<)
    POLYGLOT_COMPOUND(>>)
#undef POLYGLOT_COMPOUND

    Self& operator++() { return *this += 1; }
    Self& operator--() { return *this -= 1; }
    T operator++(int) {
        const T old = **this;
        return ++*this, old;
    }
    T operator--(int) {
        const T old = **this;
        return --*this, old;
    }

protected:
    Self& store(T value) {
        Self& target = self();
        target.try_set(std::move(value)).raise();
        return target;
    }

private:
    Self& self() noexcept { return static_cast<Self&>(*this); }
    const Self& self() const noexcept { return static_cast<const Self&>(*this); }
};

/// Numbers and enums compare through their conversion. The operators of classes are often templates, which need these.
template <class T>
concept holds_class = std::is_class_v<typename T::_held>;

template <class T>
decltype(auto) plain_value(const T& value) {
    if constexpr (requires { typename T::_held; }) {
        return value.get();
    } else {
        return value;
    }
}

template <holds_class A, class B>
bool operator==(const A& a, const B& b) {
    return a.get() == plain_value(b);
}

template <holds_class A, class B>
auto operator<=>(const A& a, const B& b) -> decltype(a.get() <=> plain_value(b)) {
    return a.get() <=> plain_value(b);
}

template <class Traits, holds_class A>
auto operator<<(std::basic_ostream<char, Traits>& stream, const A& a) -> decltype(stream << a.get()) {
    return stream << a.get();
}

/// What `collection[key]` gives: reading it reads the collection, and assigning to it is a write.
template <class Collection, class Key, class T>
class element_of : public value_operators<element_of<Collection, Key, T>, T> {
public:
    element_of(Collection& collection, Key key) : collection_(collection), key_(std::move(key)) {}
    element_of(const element_of&) = default;

    const T& get() const { return collection_._item(key_); }
    status try_set(T value) { return collection_.try_put(key_, std::move(value)); }
    element_of& operator=(T value) { return this->store(std::move(value)); }
    template <class Other>
        requires std::is_same_v<typename Other::_held, T>
    element_of& operator=(const Other& other) {
        return this->store(other.get());
    }
    element_of& operator=(const element_of& other) { return this->store(other.get()); }

private:
    Collection& collection_;
    Key key_;
};

}  // namespace polyglot::model

#endif
