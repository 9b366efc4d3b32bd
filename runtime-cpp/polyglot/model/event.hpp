// Events, listeners and the handles that unbind them.
#ifndef POLYGLOT_MODEL_EVENT_HPP
#define POLYGLOT_MODEL_EVENT_HPP

#include "../reflection/registry.hpp"
#include "ref.hpp"

namespace polyglot {
namespace model {

/// The name of an event. `Property` is the type of the member that sends it, if any.
template <class Property = void>
struct event_name : std::string_view {
    constexpr explicit event_name(std::string_view text) noexcept : std::string_view(text) {}
};

/// The built-in events. Each generated type's `events` adds those of its fields.
struct events {
    static constexpr event_name<> added{"Added"};
    static constexpr event_name<> removed{"Removed"};
    static constexpr event_name<> added_to_parent{"AddedToParent"};
    static constexpr event_name<> removed_from_parent{"RemovedFromParent"};
    static constexpr event_name<> added_to_root{"AddedToRoot"};
    static constexpr event_name<> removed_from_root{"RemovedFromRoot"};
    static constexpr event_name<> name_changed{"NameChanged"};
    static constexpr event_name<> changed{"Changed"};
};

/// Whether a listener waits for the end of a `deferred` scope.
enum class timing { deferrable, immediate };

/// It lasts only as long as the listener's call.
struct event {
    std::string_view name;
    node* target = nullptr;
    node* current = nullptr;
    const field_info* field = nullptr;  ///< Null unless it is a field's event.

    /// Ends the event after this node's listeners.
    void stop() noexcept { _stopped = true; }
    /// Ends the event at once.
    void stop_now() noexcept { _stopped = _stopped_now = true; }

    /// Null unless the field has `event-storage` and holds a T. For children, T is `child_list`.
    template <class T>
    const T* previous() const noexcept {
        return _ops == &detail::ops_of<T> ? static_cast<const T*>(_previous) : nullptr;
    }
    template <class T>
    const T* value() const noexcept {
        return _ops == &detail::ops_of<T> ? static_cast<const T*>(_value) : nullptr;
    }

    const field_info* _collection = nullptr;  ///< For Added and Removed: the field that the child is or was in.
    const detail::value_ops* _ops = nullptr;
    const void* _previous = nullptr;
    const void* _value = nullptr;
    bool _stopped = false, _stopped_now = false;
};

class binding;

}  // namespace model

namespace detail {

/// One of a node's list of listeners.
struct listener {
    virtual ~listener() = default;
    virtual void hear(model::event& heard) = 0;

    std::string name;                   ///< Empty if it is bound to a field.
    const field_info* field = nullptr;  ///< That field, or the collection that it is bound on.
    model::node* owner = nullptr;
    model::binding* handle = nullptr;
    listener *before = nullptr, *after = nullptr;
    u64 serial = 0;
    u32 running = 0;  ///< While it runs it stays in the list, bound or not.
    bool bound = true, immediate = false;
};

template <class Property, class F>
struct listener_of final : listener {
    explicit listener_of(F given) : f(std::move(given)) {}

    void hear([[maybe_unused]] model::event& heard) override {
        if constexpr (std::is_invocable_v<F&, model::event&>) {
            f(heard);
        } else if constexpr (std::is_invocable_v<F&>) {
            f();
        } else {
            static_assert(Property::_stored, "only a field with event-storage gives its previous and new value");
            // Fields of other types may send an event of the same name.
            if (!heard.field || heard.field->_property != &property_tag<Property> || !heard._value) return;
            f(Property::_read(heard._previous), Property::_read(heard._value));
        }
    }

    F f;
};

template <class Property, class F>
listener* make_listener(F f) {
    return new listener_of<Property, F>(std::move(f));
}

inline void unbind(listener& bound) noexcept;

}  // namespace detail

namespace model {

/// Unbinds its listener when it is destroyed. It may outlive the node.
class [[nodiscard]] binding {
public:
    binding() noexcept = default;
    explicit binding(detail::listener* bound) noexcept { hold(bound); }
    binding(binding&& other) noexcept { hold(other.let_go()); }
    binding& operator=(binding&& other) noexcept {
        binding taken(other.let_go()), old(let_go());
        hold(taken.let_go());
        return *this;
    }
    ~binding() { unbind(); }

    explicit operator bool() const noexcept { return listener_ != nullptr; }

    void unbind() noexcept {
        if (detail::listener* const bound = let_go()) detail::unbind(*bound);
    }

    /// Leaves the listener bound for as long as the node lives.
    void detach() noexcept { let_go(); }

private:
    void hold(detail::listener* bound) noexcept {
        listener_ = bound;
        if (bound) bound->handle = this;
    }

    detail::listener* let_go() noexcept {
        if (listener_) listener_->handle = nullptr;
        return std::exchange(listener_, nullptr);
    }

    detail::listener* listener_ = nullptr;
};

}  // namespace model
}  // namespace polyglot

#endif
