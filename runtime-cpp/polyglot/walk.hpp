// Follows every pointer once, without recursion.
#ifndef POLYGLOT_WALK_HPP
#define POLYGLOT_WALK_HPP

#include "description.hpp"
#include "detail/identity_map.hpp"
#include "owned.hpp"

namespace polyglot {
namespace detail {

/// `Root` gives the form that is walked: views, objects or constant objects.
template <class Root, class F>
class walker {
public:
    explicit walker(F& f) noexcept : f_(f) {}

    void run(Root* root) {
        meet(root);
        for (u32 i = 0; i < met_.size(); ++i) enter_by_id(met_[i], typename description_of<Root>::schema::types());
    }

private:
    struct met {
        const_like<Root, void>* object;
        u32 id;
    };

    template <class T>
    using handle = const_like<Root, std::conditional_t<std::is_polymorphic_v<T>, owned::polymorphic, T>>;

    template <class T>
    void meet(T* object) {
        if (!object) return;
        handle<T>* const identity = object;
        void*& seen = seen_.at(identity, id_of(*object));
        if (!seen) seen = this, met_.add({identity, id_of(*object)});
    }

    template <class T>
    static void enter(walker& self, met next) {
        T& object = *static_cast<T*>(static_cast<handle<T>*>(next.object));
        self.f_(object);
        self.scan(object);
    }

    template <class... Views>
    void enter_by_id(met next, type_list<Views...>) {
        static constexpr void (*entries[])(walker&, met) = {enter<like<Root, Views>>...};
        entries[next.id](*this, next);
    }

    /// Meets the targets of all pointers within a value.
    template <class T>
    void scan([[maybe_unused]] const T& value) {
        if constexpr (view_type<view_of<T>>) {
            for_each_member<view_of<T>, T>([&](const char*, auto member) { this->scan(value.*member); });
        } else if constexpr (requires { typename T::_held; }) {
            return;  // A node's values hold no pointers.
        } else if constexpr (std::is_pointer_v<T> || requires { value.get(); }) {
            if constexpr (view_type<view_of<std::remove_pointer_t<decltype(address(value))>>>) meet(address(value));
        } else if constexpr (requires { value.has_value(); }) {
            if (value) scan(*value);
        } else if constexpr (requires { typename T::key_type; }) {
            for (const auto& [key, item] : value) scan(item);
        } else if constexpr (requires { requires !std::is_arithmetic_v<typename T::value_type>; }) {
            for (const auto& item : value) scan(item);
        }
    }

    F& f_;
    identity_map seen_;
    list<met> met_;
};

}  // namespace detail

/// Calls `f` once with the root and with each object that it leads to, as its runtime type, nearest first.
///
/// It takes a view or an object. `f` must accept every struct of the schema, as `[](const auto& object) {}` does.
template <class T, class F>
void walk(T&& root, F&& f) {
    auto* start = detail::address(root);
    detail::walker<std::remove_pointer_t<decltype(start)>, std::remove_reference_t<F>>(f).run(start);
}

}  // namespace polyglot

#endif
