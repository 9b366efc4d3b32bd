// Takes events to listeners, at once or at the end of a deferred scope.
#ifndef POLYGLOT_MODEL_DELIVERY_HPP
#define POLYGLOT_MODEL_DELIVERY_HPP

#include "node.hpp"

namespace polyglot {
namespace detail {

/// An event that is ready to send. It owns all that it names, so that no listener can take any of it away.
struct notice {
    std::string_view name;
    std::vector<model::ref<>> route;
    const field_info* field = nullptr;
    const field_info* collection = nullptr;
    const value_ops* ops = nullptr;
    held_value previous{}, value{};
};

struct guard_scope {
    const model::node* opened = nullptr;
    bool passes_all = false;
};

struct thread_scopes {
    guard_scope guards;
    std::vector<notice>* queue = nullptr;  ///< That of the outermost deferred scope.
};

inline constinit thread_local thread_scopes scopes;

class scope_change {
public:
    explicit scope_change(guard_scope inner) noexcept : outer_(std::exchange(scopes.guards, inner)) {}
    scope_change(const scope_change&) = delete;
    scope_change& operator=(const scope_change&) = delete;
    ~scope_change() { scopes.guards = outer_; }

private:
    guard_scope outer_;
};

/// The nodes that an event visits, kept alive meanwhile without allocating.
class route {
public:
    route(model::node* start, bool bubbles) noexcept {
        for (; start; start = bubbles ? start->parent() : nullptr) retain(nodes_[size_++] = start);
    }
    explicit route(const std::vector<model::ref<>>& nodes) noexcept {
        for (const model::ref<>& one : nodes) retain(nodes_[size_++] = one.get());
    }
    route(const route&) = delete;
    route& operator=(const route&) = delete;
    ~route() {
        for (u32 i = 0; i < size_; ++i) release(nodes_[i]);
    }

    u32 size() const noexcept { return size_; }
    model::node* operator[](u32 step) const noexcept { return nodes_[step]; }
    std::vector<model::ref<>> kept() const { return {nodes_, nodes_ + size_}; }

private:
    u32 size_ = 0;
    model::node* nodes_[deepest_path];
};

/// Delivers all that one write sends, and holds the first exception until `finish`.
class courier {
public:
    enum class round { all, immediate, deferred };

    void send(const notice& ready) {
        if (scopes.queue) scopes.queue->push_back(ready);
        deliver(ready, scopes.queue ? round::immediate : round::all);
    }

    void deliver(const notice& ready, round which) {
        model::event heard{ready.name,           nullptr,          nullptr, ready.field, ready.collection, ready.ops,
                           ready.previous.get(), ready.value.get()};
        deliver(heard, route(ready.route), which);
    }

    void deliver(model::event& heard, const route& way, round which) {
        const scope_change outside({});
        for (u32 step = 0; step < way.size() && !heard._stopped; ++step) {
            heard.target = way[0], heard.current = way[step];
            visit(heard, step, which);
        }
    }

    template <class F>
    void attempt(F call) {
#if POLYGLOT_EXCEPTIONS
        try {
            call();
        } catch (...) {
            if (!thrown_) thrown_ = std::current_exception();
        }
#else
        call();
#endif
    }

    void finish() const {
        if (thrown_) std::rethrow_exception(thrown_);
    }

private:
    static bool wants(const listener& bound, const model::event& heard, u32 step) noexcept {
        if (bound.field && bound.name.empty()) return step == 0 && bound.field == heard.field;
        if (bound.field && (step != 1 || bound.field != heard._collection)) return false;
        return bound.name == heard.name && !(heard.field && heard.field->event.empty());
    }

    void visit(model::event& heard, u32 step, round which) {
        const u64 too_new = heard.current->_state.next_serial;
        listener* unbound = nullptr;
        for (listener* next = heard.current->_state.first; next && next->serial < too_new && !heard._stopped_now;) {
            listener& bound = *next;
            if (bound.bound && (which == round::all || bound.immediate == (which == round::immediate)) &&
                wants(bound, heard, step)) {
                ++bound.running;
                attempt([&] { bound.hear(heard); });
                --bound.running;
            }
            next = bound.after;
            if (!bound.bound && !bound.running) unlink(bound), bound.after = std::exchange(unbound, &bound);
        }
        // What a listener captured may unbind others as it goes, so this waits until the list is let alone.
        while (unbound) delete std::exchange(unbound, unbound->after);
    }

    std::exception_ptr thrown_;
};

/// Whether a change of this field could reach a listener.
inline bool is_heard(const model::node& owner, const field_info& field) noexcept {
    for (const model::node* at = &owner; at; at = field.bubbles ? at->parent() : nullptr) {
        if (at->_state.first) return true;
    }
    return scopes.queue != nullptr;
}

/// The values are null without `event-storage`.
inline notice field_notice(model::node& owner, const field_info& field, const value_ops& ops, const void* previous,
                           const void* value) {
    notice made{field._changed, route(&owner, field.bubbles).kept(), &field};
    if (value) made.ops = &ops, made.previous = held_value(ops, previous), made.value = held_value(ops, value);
    return made;
}

/// Sends the event of a field of values. Outside a deferred scope it allocates nothing.
inline void announce(model::node& owner, const field_info& field, const void* previous, const void* value) {
    courier post;
    if (scopes.queue) {
        post.send(field_notice(owner, field, *field._shape->ops, previous, value));
    } else {
        model::event heard{field._changed, nullptr, nullptr, &field, nullptr, field._shape->ops, previous, value};
        post.deliver(heard, route(&owner, field.bubbles), courier::round::all);
    }
    post.finish();
}

inline void send_all(const std::vector<notice>& notices) {
    courier post;
    for (const notice& one : notices) post.send(one);
    post.finish();
}

}  // namespace detail

namespace model {

/// While one lives, only `immediate` listeners run in this thread. The others run when the outermost ends.
class deferred {
public:
    deferred() noexcept {
        if (!detail::scopes.queue) detail::scopes.queue = &queue_;
    }
    deferred(const deferred&) = delete;
    deferred& operator=(const deferred&) = delete;

    /// Passes on a listener's exception, unless another exception is what ends the scope.
    ~deferred() noexcept(false) {
        if (detail::scopes.queue != &queue_) return;
        detail::scopes.queue = nullptr;
        detail::courier post;
        for (const detail::notice& one : queue_) post.deliver(one, detail::courier::round::deferred);
        if (std::uncaught_exceptions() == unwinding_) post.finish();
    }

private:
    std::vector<detail::notice> queue_;
    int unwinding_ = std::uncaught_exceptions();
};

}  // namespace model
}  // namespace polyglot

#endif
