// The converter's part for model types: it builds trees, and refuses views that do not form one.
#ifndef POLYGLOT_MODEL_CONVERSION_HPP
#define POLYGLOT_MODEL_CONVERSION_HPP

#include "../convert.hpp"
#include "plan.hpp"

namespace polyglot {
namespace detail {

class tree_builder {
public:
    template <class T>
    T* start(owned::heap& objects) {
        return keep(objects, model::make<T>().get());
    }

    template <class T>
    T* keep(owned::heap& objects, T* made) {
        *objects.make<model::ref<>>() = made;
        made->_state.in_document = true;
        made_.add(made);
        return made;
    }

    /// `copy` converts a view's field to plain C++, with pointers for children, which may not be filled yet.
    template <class From, class Property, class Copy>
    void fill(const From& from, const Property& to, Copy copy) {
        if constexpr (requires { typename Property::_held; }) {
            typename Property::_held value{};
            copy(from, value);
            note(check_value(*to._owner, to.describe(), &value));
            as<typename Property::_held>(storage_in(*to._owner, to.describe())) = std::move(value);
            touch(*to._owner, to.describe());
        } else {
            typename Property::_converted children{};
            copy(from, children);
            child_edit edit(*to._owner, to.describe());
            edit.take_all_out();
            if constexpr (std::is_pointer_v<decltype(children)>) {
                if (children) edit.put_in(children);
            } else if constexpr (requires { typename Property::key_type; }) {
                for (const auto& [key, child] : children)
                    edit.put_in(child, read_key(*to.describe()._shape->key, &key));
            } else {
                for (auto* const child : children) edit.put_in(child);
            }
            if (note(edit.check())) edit.apply();
        }
    }

    /// Runs the hooks of what was made since the last call. After one fault, every conversion fails.
    bool finish() {
        const list<model::node*> made = std::move(made_);
        for (model::node* const one : made) {
            if (outcome_ && !one->parent()) finish_loading(*one);
        }
        return static_cast<bool>(outcome_);
    }

    const status& outcome() const noexcept { return outcome_; }

private:
    bool note(const status& checked) {
        if (outcome_ && !checked) outcome_ = checked;
        return static_cast<bool>(checked);
    }

    list<model::node*> made_;
    status outcome_;
};

}  // namespace detail

namespace model {

/// A new tree for a view of a model type, given by reference or pointer. Null for null.
template <class View>
auto try_from_view(const View& view) {
    using described = description<std::remove_cvref_t<decltype(*detail::address(view))>>;
    using made = ref<typename described::object>;
    converter<typename described::schema> convert;
    made top = convert.attempt(view);
    return convert.outcome() ? result<made>(std::move(top)) : result<made>(convert.outcome().error());
}

template <class View>
auto from_view(const View& view) {
    return detail::value_or_raise(try_from_view(view));
}

}  // namespace model
}  // namespace polyglot

#endif
