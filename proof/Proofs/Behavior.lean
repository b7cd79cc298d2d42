import Model.Behavior

/-! # Refinement is reflexive and transitive, and it composes -/

namespace Pebble

variable {α β γ δ : Type}

theorem Pointwise.map {R : α → β → Prop} {f : γ → α} {g : γ → β} {items : List γ}
    (h : ∀ item ∈ items, R (f item) (g item)) : Pointwise R (items.map f) (items.map g) := by
  induction items with
  | nil => exact .nil
  | cons _ _ ih => exact .cons (h _ (by simp)) (ih (by grind))

theorem Pointwise.get {R : α → β → Prop} {as bs} (h : Pointwise R as bs) {index : Nat} {b}
    (found : bs[index]? = some b) : ∃ a, as[index]? = some a ∧ R a b := by
  induction h generalizing index with
  | nil => simp at found
  | cons => cases index <;> grind

theorem Val.Refines.trans {x y z : Val} : x.Refines y → y.Refines z → x.Refines z := by
  grind [Val.Refines]

theorem ValsRefine.refl : ∀ xs, ValsRefine xs xs
  | [] => .nil
  | _ :: xs => .cons (.inr rfl) (refl xs)

theorem ValsRefine.trans {xs ys zs} : ValsRefine xs ys → ValsRefine ys zs → ValsRefine xs zs
  | .nil, .nil => .nil
  | .cons a as, .cons b bs => .cons (a.trans b) (trans as bs)

namespace Behavior

@[ext] theorem ext {a b : Behavior α} (h : ∀ events e, a events e ↔ b events e) : a = b :=
  funext fun _ => funext fun _ => propext (h _ _)

@[simp] theorem pure_bind (a : α) (f : α → Behavior β) : (pure a).bind f = f a := by
  ext events e
  constructor
  · grind [bind, only]
  · exact fun h => .inr ⟨[], a, events, ⟨rfl, rfl⟩, h, rfl⟩

@[simp] theorem stop_bind (why) (f : α → Behavior β) :
    (only (.stop why)).bind f = only (.stop why) := by
  ext
  grind [bind, only]

theorem bind_assoc (b : Behavior α) (f : α → Behavior β) (g : β → Behavior γ) :
    (b.bind f).bind g = b.bind fun a => (f a).bind g := by
  ext events e
  constructor
  · rintro (⟨why, ⟨_, h, ⟨⟩⟩ | ⟨es₁, a, es₂, h₁, h₂, rfl⟩, rfl⟩ |
      ⟨_, x, es₃, ⟨_, _, ⟨⟩⟩ | ⟨es₁, a, es₂, h₁, h₂, rfl⟩, h₃, rfl⟩)
    · exact .inl ⟨_, h, rfl⟩
    · exact .inr ⟨es₁, a, es₂, h₁, .inl ⟨why, h₂, rfl⟩, rfl⟩
    · exact .inr ⟨es₁, a, es₂ ++ es₃, h₁, .inr ⟨es₂, x, es₃, h₂, h₃, rfl⟩, by simp⟩
  · rintro (⟨why, h, rfl⟩ | ⟨es₁, a, _, h₁, ⟨why, h₂, rfl⟩ | ⟨es₂, x, es₃, h₂, h₃, rfl⟩, rfl⟩)
    · exact .inl ⟨why, .inl ⟨why, h, rfl⟩, rfl⟩
    · exact .inl ⟨why, .inr ⟨es₁, a, _, h₁, h₂, rfl⟩, rfl⟩
    · exact .inr ⟨es₁ ++ es₂, x, es₃, .inr ⟨es₁, a, es₂, h₁, h₂, rfl⟩, h₃, by simp⟩

variable {R : α → β → Prop} {target : Behavior α} {source : Behavior β}

theorem Refines.undefined : target.Refines R undefined :=
  fun _ _ _ => .inr ⟨[], List.nil_prefix, rfl, rfl⟩

theorem Refines.only {e e'} (h : End.Matches R e e') : (only e).Refines R (only e') := by
  rintro _ _ ⟨rfl, rfl⟩
  exact .inl ⟨e', ⟨rfl, rfl⟩, h⟩

theorem Refines.refl (b : Behavior (List Val)) : b ⊑ b := by
  intro events e h
  rcases e with _ | _ | _ | _
  · exact .inl ⟨_, h, ValsRefine.refl _⟩
  · exact .inl ⟨_, h, ValsRefine.refl _⟩
  · exact .inl ⟨_, h, rfl⟩
  · exact .inr ⟨events, List.prefix_rfl, h⟩

/-- `compose` also learns that the source can give its result. -/
theorem Refines.trans {S : β → γ → Prop} {T : α → γ → Prop} {last : Behavior γ}
    (first : target.Refines R source) (second : source.Refines S last)
    (compose : ∀ a b c events, R a b → S b c → last events (.next c) → T a c) :
    target.Refines T last := by
  intro events e h
  obtain ⟨middle, h, r⟩ | ⟨before, early, h⟩ := first events e h
  · refine (second events middle h).imp_left fun ⟨e', h, s⟩ => ⟨e', h, ?_⟩
    rcases e with _ | _ | _ | _ <;> rcases middle with _ | _ | _ | _ <;> try exact r.elim
    all_goals rcases e' with _ | _ | _ | _ <;> try exact s.elim
    · exact compose _ _ _ _ r s h
    · exact ValsRefine.trans r s
    · exact Eq.trans r s
  · obtain ⟨_, _, s⟩ | ⟨earlier, earliest, h⟩ := second _ _ h
    · simp [End.Matches] at s
    · exact .inr ⟨earlier, earliest.trans early, h⟩

theorem Refines.then {a b c : Behavior (List Val)} (first : a ⊑ b) (second : b ⊑ c) : a ⊑ c :=
  first.trans second fun _ _ _ _ r s _ => ValsRefine.trans r s

/-- `rest` also learns that the source can give its result. -/
theorem Refines.bind {S : γ → δ → Prop} {f g} (first : target.Refines R source)
    (rest : ∀ a b events, R a b → source events (.next b) → Refines S (f a) (g b)) :
    (target.bind f).Refines S (source.bind g) := by
  rintro events e (⟨why, h, rfl⟩ | ⟨es₁, a, es₂, h₁, h₂, rfl⟩)
  · obtain ⟨e', h, r⟩ | ⟨before, early, h⟩ := first _ _ h
    · rcases e' with _ | why'
      · simp [End.Matches] at r
      · exact .inl ⟨.stop why', .inl ⟨_, h, rfl⟩, by cases why <;> cases why' <;> exact r⟩
    · exact .inr ⟨before, early, .inl ⟨_, h, rfl⟩⟩
  · obtain ⟨b | _, h, r⟩ | ⟨before, early, h⟩ := first _ _ h₁
    · obtain ⟨e', h₂, s⟩ | ⟨before, early, h₂⟩ := rest a b _ r h _ _ h₂
      · exact .inl ⟨e', .inr ⟨es₁, b, es₂, h, h₂, rfl⟩, s⟩
      · exact .inr ⟨es₁ ++ before, by simpa, .inr ⟨es₁, b, before, h, h₂, rfl⟩⟩
    · exact r.elim
    · exact .inr ⟨before, early.trans (List.prefix_append _ _), .inl ⟨_, h, rfl⟩⟩

@[simp] theorem bind_pure (b : Behavior α) : b.bind pure = b := by
  ext events e
  constructor
  · grind [bind, only]
  · cases e
    · exact fun h => .inr ⟨events, _, [], h, ⟨rfl, rfl⟩, by simp⟩
    · exact fun h => .inl ⟨_, h, rfl⟩

end Behavior
end Pebble
