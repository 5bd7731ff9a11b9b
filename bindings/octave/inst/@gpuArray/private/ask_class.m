function answer = ask_class (name, g)
  answer = feval (name, sample (g.type));
end
