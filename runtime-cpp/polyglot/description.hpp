// What generated code says about each type, and what is built on that: runtime types, casts and visitors.
#ifndef POLYGLOT_DESCRIPTION_HPP
#define POLYGLOT_DESCRIPTION_HPP

#include <compare>
#include <string_view>
#include <type_traits>

#include "views.hpp"

namespace polyglot {

template <class... Types>
struct type_list {};

/// Generated code specialises this for each enum and each view.
///
/// An enum's has `name`, `is_flags` and `members`. A view's has:
/// - `name`, `id` and `last_id`: its subtypes have the ids above its own, up to `last_id`;
/// - `schema`, `object` (its owned form), `base` (or void) and `subtypes` (a `type_list`, in order of id);
/// - `fields<Forms...>(f)`, which calls `f(name, &Forms::member...)` for each field that it declares itself.
template <class T>
struct description;

template <class Enum>
struct enum_member {
    std::string_view name;
    Enum value;
};

namespace detail {

template <class T>
concept view_type = requires { description<T>::id; };
template <class T>
concept object_type = requires { typename T::_view; };
template <class T>
concept flags_type = std::is_enum_v<T> && description<T>::is_flags;

template <class T>
struct form_traits {
    using view = T;
    template <class View>
    using same_form = View;
};
template <object_type T>
struct form_traits<T> {
    using view = typename T::_view;
    template <class View>
    using same_form = typename description<View>::object;
};

template <class T>
using view_of = typename form_traits<std::remove_const_t<T>>::view;
template <class T>
using description_of = description<view_of<T>>;

template <class Like, class T>
using const_like = std::conditional_t<std::is_const_v<Like>, const T, T>;

/// The struct `View` in the form, view or object, and with the constness of `Like`.
template <class Like, class View>
using like = const_like<Like, typename form_traits<std::remove_const_t<Like>>::template same_form<View>>;

/// Lets a function take a reference, a plain pointer, a `ptr` or anything else with `get()`.
template <class T>
POLYGLOT_INLINE auto* address(T& value) noexcept {
    if constexpr (std::is_pointer_v<T>) {
        return value;
    } else if constexpr (view_type<view_of<T>>) {
        return &value;
    } else {
        return value.get();
    }
}

template <class T>
POLYGLOT_INLINE u16 id_of(const T& value) noexcept {
    if constexpr (description_of<T>::id == description_of<T>::last_id) {
        return description_of<T>::id;
    } else if constexpr (object_type<T>) {
        return value._type_id();
    } else {
        return value._tag.id();
    }
}

template <class T>
constexpr bool in_family(u32 id) noexcept {
    return id - description_of<T>::id <= u32{description_of<T>::last_id - description_of<T>::id};
}

/// Calls `f(name, &Forms::member...)` for every field of `View`, the base's first.
template <class View, class... Forms, class F>
constexpr void for_each_member(F&& f) {
    using base = typename description<View>::base;
    if constexpr (!std::is_void_v<base>) for_each_member<base, like<Forms, base>...>(f);
    description<View>::template fields<Forms...>(f);
}

template <class Actual, class Result, class T, class F>
Result call_as(T& value, F& f) {
    return f(static_cast<Actual&>(value));
}

template <class T, class F>
POLYGLOT_INLINE decltype(auto) dispatch_among(T& value, u32, F& f, type_list<>) {
    return f(value);
}

/// A few subtypes are tried in turn, which lets the calls be inlined. Many go through a table.
template <class T, class F, class First, class... Rest>
POLYGLOT_INLINE decltype(auto) dispatch_among(T& value, u32 id, F& f, type_list<First, Rest...>) {
    if constexpr (sizeof...(Rest) < 12) {
        if (id == description<First>::id) return f(static_cast<like<T, First>&>(value));
        return detail::dispatch_among(value, id, f, type_list<Rest...>());
    } else {
        using result = decltype(f(value));
        static constexpr result (*calls[])(T&, F&) = {call_as<T, result, T, F>, call_as<like<T, First>, result, T, F>,
                                                      call_as<like<T, Rest>, result, T, F>...};
        return calls[id - description_of<T>::id](value, f);
    }
}

}  // namespace detail

/// Names `Base` or one of its subtypes: the value of a `type<Base>` field, or a runtime type.
template <class Base>
class type {
public:
    constexpr type() noexcept : id_(description<Base>::id) {}
    template <class Subtype>
        requires(detail::in_family<Base>(description<Subtype>::id))
    constexpr type(type<Subtype> other) noexcept : id_(other.id()) {}

    /// The id must be that of `Base` or a subtype.
    static constexpr type from_id(std::uint16_t id) noexcept {
        type named;
        named.id_ = id;
        return named;
    }

    constexpr std::uint16_t id() const noexcept { return id_; }
    /// As the schema spells it.
    constexpr std::string_view name() const noexcept { return description<Base>::schema::type_names[id_]; }
    /// Whether it is T or a subtype of T.
    template <class T>
    constexpr bool is() const noexcept {
        return detail::in_family<T>(id_);
    }

    template <class Other>
    constexpr bool operator==(type<Other> other) const noexcept {
        return id_ == other.id();
    }
    template <class Other>
    constexpr std::strong_ordering operator<=>(type<Other> other) const noexcept {
        return id_ <=> other.id();
    }

private:
    std::uint16_t id_;
};

/// The runtime type of a view or an object, given by reference or by a pointer that is not null.
template <class T>
auto type_of(const T& value) noexcept {
    const auto& target = *detail::address(value);
    return type<detail::view_of<std::remove_reference_t<decltype(target)>>>::from_id(detail::id_of(target));
}

/// A checked downcast of a view or an object. Null if the value is null or of another type.
template <class Subtype, class T>
auto* cast(T&& value) noexcept {
    auto* target = detail::address(value);
    using result = detail::const_like<std::remove_pointer_t<decltype(target)>, Subtype>*;
    return target && detail::in_family<Subtype>(detail::id_of(*target)) ? static_cast<result>(target) : nullptr;
}

/// Calls `f` with the view or object as its runtime type, and returns what `f` returns.
template <class T, class F>
POLYGLOT_INLINE decltype(auto) dispatch(T&& value, F&& f) {
    auto& target = *detail::address(value);
    using subtypes = typename detail::description_of<std::remove_reference_t<decltype(target)>>::subtypes;
    return detail::dispatch_among(target, detail::id_of(target), f, subtypes());
}

/// Calls `f(name, field)` for every field of the runtime type, the base's first. Names are the schema's.
template <class T, class F>
void for_each_field(T&& value, F&& f) {
    polyglot::dispatch(value, [&]<class Actual>(Actual& actual) {
        detail::for_each_member<detail::view_of<Actual>, std::remove_const_t<Actual>>(
            [&](std::string_view field, auto member) { f(field, actual.*member); });
    });
}

/// The schema's name for an enum's value; empty if no one member has it.
template <class Enum>
    requires std::is_enum_v<Enum>
constexpr std::string_view name_of(Enum value) noexcept {
    for (const auto& member : description<Enum>::members) {
        if (member.value == value) return member.name;
    }
    return {};
}

/// Generated code brings these into its own namespace.
namespace flag_operators {

template <detail::flags_type Flags>
constexpr Flags operator|(Flags a, Flags b) noexcept {
    return static_cast<Flags>(static_cast<std::underlying_type_t<Flags>>(a) |
                              static_cast<std::underlying_type_t<Flags>>(b));
}
template <detail::flags_type Flags>
constexpr Flags operator&(Flags a, Flags b) noexcept {
    return static_cast<Flags>(static_cast<std::underlying_type_t<Flags>>(a) &
                              static_cast<std::underlying_type_t<Flags>>(b));
}
template <detail::flags_type Flags>
constexpr Flags operator^(Flags a, Flags b) noexcept {
    return static_cast<Flags>(static_cast<std::underlying_type_t<Flags>>(a) ^
                              static_cast<std::underlying_type_t<Flags>>(b));
}
/// The members' other bits, so that the result is a valid value.
template <detail::flags_type Flags>
constexpr Flags operator~(Flags value) noexcept {
    Flags all{};
    for (const auto& member : description<Flags>::members) all = all | member.value;
    return all ^ (all & value);
}
template <detail::flags_type Flags>
constexpr Flags& operator|=(Flags& a, Flags b) noexcept {
    return a = a | b;
}
template <detail::flags_type Flags>
constexpr Flags& operator&=(Flags& a, Flags b) noexcept {
    return a = a & b;
}
template <detail::flags_type Flags>
constexpr Flags& operator^=(Flags& a, Flags b) noexcept {
    return a = a ^ b;
}

}  // namespace flag_operators

/// Whether the value has every one of these flags.
template <detail::flags_type Flags>
constexpr bool has(Flags value, Flags wanted) noexcept {
    return flag_operators::operator&(value, wanted) == wanted;
}

}  // namespace polyglot

#endif
