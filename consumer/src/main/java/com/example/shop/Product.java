package com.example.shop;

import java.util.List;

public record Product(long id, String brand, List<String> colours) {}
