function text = fault_text (condition, message)
  text = sprintf ('if (%s) fault = %d;', condition, __brook__ ('fault_code', message));
end
