function g = full (g)
end
